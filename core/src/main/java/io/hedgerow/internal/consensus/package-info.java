/** The seam between the runtime and the protocol cores. */
@NullMarked
package io.hedgerow.internal.consensus;

import org.jspecify.annotations.NullMarked;
