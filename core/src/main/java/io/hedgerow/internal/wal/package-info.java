/** The default log store: checksummed records in preallocated files. Its format is described in docs/log.md. */
@NullMarked
package io.hedgerow.internal.wal;

import org.jspecify.annotations.NullMarked;
