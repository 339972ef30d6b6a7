/** The real world behind a node: its threads, its directory and its randomness. */
@NullMarked
package io.hedgerow.internal.platform;

import org.jspecify.annotations.NullMarked;
