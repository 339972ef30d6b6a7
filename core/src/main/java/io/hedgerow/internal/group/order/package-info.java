/** Runs the consensus core, and turns decisions into one history, once and in order. */
@NullMarked
package io.hedgerow.internal.group.order;

import org.jspecify.annotations.NullMarked;
