/** What every part of a random run shares: the random draws, the settings, the members and the groups. */
@NullMarked
package io.hedgerow.sim.internal.run.setup;

import org.jspecify.annotations.NullMarked;
