/** The groups' records in the shared log, their recovery and trimming, and snapshot files. */
@NullMarked
package io.hedgerow.internal.storage;

import org.jspecify.annotations.NullMarked;
