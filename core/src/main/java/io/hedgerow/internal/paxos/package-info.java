/** Multi-Paxos: any voter may propose, and one whose ballot holds skips the first phase. */
@NullMarked
package io.hedgerow.internal.paxos;

import org.jspecify.annotations.NullMarked;
