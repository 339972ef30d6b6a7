/**
 * Rabia: no leader, no ballots and no failover. Every voter proposes the oldest batch that it knows, and a randomized
 * binary agreement settles whether the slot takes the batch that a quorum proposed or is left <em>null</em>.
 *
 * <p>Start at {@link RabiaCore}. A core and all its parts belong to the thread that steps its replica.
 */
@NullMarked
package io.hedgerow.internal.rabia;

import org.jspecify.annotations.NullMarked;
