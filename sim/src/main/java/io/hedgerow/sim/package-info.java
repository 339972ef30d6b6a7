/** A whole cluster on one thread, replayable from one seed: Hedgerow's own judge, and a test kit for state machines. */
@NullMarked
package io.hedgerow.sim;

import org.jspecify.annotations.NullMarked;
