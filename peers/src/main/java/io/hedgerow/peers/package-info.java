/** Other replication systems, set up at their best, under the client and the state machine of Hedgerow's benchmark. */
@NullMarked
package io.hedgerow.peers;

import org.jspecify.annotations.NullMarked;
