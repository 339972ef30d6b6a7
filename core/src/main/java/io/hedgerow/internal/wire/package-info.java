/** The binary encoding that messages, log records and snapshots share. */
@NullMarked
package io.hedgerow.internal.wire;

import org.jspecify.annotations.NullMarked;
