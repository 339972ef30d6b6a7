/** The simulated hardware that a test may slow down, break and measure. */
@NullMarked
package io.hedgerow.sim.hardware;

import org.jspecify.annotations.NullMarked;
