/** Random runs: a cluster, a workload and faults, all drawn from one seed and checked throughout. */
@NullMarked
package io.hedgerow.sim.internal.run;

import org.jspecify.annotations.NullMarked;
