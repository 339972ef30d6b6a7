/** The store's replicated state, the commands that change it, and their formats. Not a public promise. */
@NullMarked
package io.hedgerow.kv.internal;

import org.jspecify.annotations.NullMarked;
