/** Records what a user's state machine is given in a simulated run, and replays that to check the machine. */
@NullMarked
package io.hedgerow.sim.internal.kit;

import org.jspecify.annotations.NullMarked;
