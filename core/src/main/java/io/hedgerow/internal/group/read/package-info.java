/** Decides when a query may run. */
@NullMarked
package io.hedgerow.internal.group.read;

import org.jspecify.annotations.NullMarked;
