/** All that the simulator fakes: time, threads, disks and byte streams. */
@NullMarked
package io.hedgerow.sim.internal.world;

import org.jspecify.annotations.NullMarked;
