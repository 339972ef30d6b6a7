/** Stand-ins for a node's disk log and network, and the tests that any implementation of either must pass. */
@NullMarked
package io.hedgerow.sim.parts;

import org.jspecify.annotations.NullMarked;
