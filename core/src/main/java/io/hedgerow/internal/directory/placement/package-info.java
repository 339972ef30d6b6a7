/** Chooses the members of placed groups. All of it is pure: it has no clock, no randomness and no effect. */
@NullMarked
package io.hedgerow.internal.directory.placement;

import org.jspecify.annotations.NullMarked;
