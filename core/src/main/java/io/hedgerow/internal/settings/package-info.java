/** A node's settings with their defaults and validation, shared by the real builder and the simulator's. */
@NullMarked
package io.hedgerow.internal.settings;

import org.jspecify.annotations.NullMarked;
