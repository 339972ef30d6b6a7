/** An immutable sorted map. Not a public promise. */
@NullMarked
package io.hedgerow.kv.internal.tree;

import org.jspecify.annotations.NullMarked;
