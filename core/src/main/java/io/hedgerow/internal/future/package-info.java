/** The futures that users are given. */
@NullMarked
package io.hedgerow.internal.future;

import org.jspecify.annotations.NullMarked;
