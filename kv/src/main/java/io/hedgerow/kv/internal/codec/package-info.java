/** Numbers, keys and entries as bytes. Not a public promise. */
@NullMarked
package io.hedgerow.kv.internal.codec;

import org.jspecify.annotations.NullMarked;
