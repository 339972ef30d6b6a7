/** The operator of a random run, who changes members and loses, damages or copies disks, one job at a time. */
@NullMarked
package io.hedgerow.sim.internal.run.operator;

import org.jspecify.annotations.NullMarked;
