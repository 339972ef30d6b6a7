/** What any package throws on finding a state that the design rules out. */
@NullMarked
package io.hedgerow.internal.invariant;

import org.jspecify.annotations.NullMarked;
