/** Mencius: the slots are dealt out in turn, so that every voter leads its own share. */
@NullMarked
package io.hedgerow.internal.mencius;

import org.jspecify.annotations.NullMarked;
