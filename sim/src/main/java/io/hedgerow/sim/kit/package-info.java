/** Tests for your state machine. Begin with {@link io.hedgerow.sim.kit.MachineCheck}. */
@NullMarked
package io.hedgerow.sim.kit;

import org.jspecify.annotations.NullMarked;
