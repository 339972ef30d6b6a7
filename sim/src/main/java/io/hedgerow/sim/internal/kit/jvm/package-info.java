/** Replays traces in other JVMs, which are made to differ from this one wherever real members may. */
@NullMarked
package io.hedgerow.sim.internal.kit.jvm;

import org.jspecify.annotations.NullMarked;
