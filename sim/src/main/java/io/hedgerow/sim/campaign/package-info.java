/** Many random runs of the library under faults, each drawn from a seed and checked throughout. */
@NullMarked
package io.hedgerow.sim.campaign;

import org.jspecify.annotations.NullMarked;
