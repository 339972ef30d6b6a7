/** The immutable values that go into and come out of the key-value store. */
@NullMarked
package io.hedgerow.kv.model;

import org.jspecify.annotations.NullMarked;
