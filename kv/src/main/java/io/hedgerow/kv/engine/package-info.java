/** What the key-value store needs of the storage under it: a sorted map of bytes. */
@NullMarked
package io.hedgerow.kv.engine;

import org.jspecify.annotations.NullMarked;
