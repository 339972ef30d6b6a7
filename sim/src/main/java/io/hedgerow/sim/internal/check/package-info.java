/** The checkers, which hold a simulated cluster to Hedgerow's promises throughout a run. */
@NullMarked
package io.hedgerow.sim.internal.check;

import org.jspecify.annotations.NullMarked;
