/** How the versions of keys lie in an engine. Not a public promise. */
@NullMarked
package io.hedgerow.kv.internal.rows;

import org.jspecify.annotations.NullMarked;
