/** The master's lease. */
@NullMarked
package io.hedgerow.internal.group.lease;

import org.jspecify.annotations.NullMarked;
