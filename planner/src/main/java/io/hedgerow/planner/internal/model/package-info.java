/** The queueing model's formulas. They give means in a steady state, in any one unit of time, with rates per that unit. A load at or past capacity gives a time of positive infinity. */
@NullMarked
package io.hedgerow.planner.internal.model;

import org.jspecify.annotations.NullMarked;
