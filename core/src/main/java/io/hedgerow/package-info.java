/** The entry point, {@link io.hedgerow.Hedgerow}. */
@NullMarked
package io.hedgerow;

import org.jspecify.annotations.NullMarked;
