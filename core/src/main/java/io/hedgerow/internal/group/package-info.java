/** One group on one member: batching, ordering, applying, reads, snapshots, catch-up and configurations. */
@NullMarked
package io.hedgerow.internal.group;

import org.jspecify.annotations.NullMarked;
