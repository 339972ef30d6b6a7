/** Snapshots, and catching up by log or by snapshot, in both directions. */
@NullMarked
package io.hedgerow.internal.group.transfer;

import org.jspecify.annotations.NullMarked;
