/** Measures a machine's costs. */
@NullMarked
package io.hedgerow.planner.internal.calibration;

import org.jspecify.annotations.NullMarked;
