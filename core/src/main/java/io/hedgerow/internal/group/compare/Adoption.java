package io.hedgerow.internal.group.compare;

import io.hedgerow.internal.consensus.Host;

/**
 * The way on for replicas that differ. An operator chooses one member's state, and each replica that differs from it takes
 * a snapshot of that state in place of its own. Meanwhile it holds its prefix still, since a replica can jump ahead to a
 * snapshot and never back.
 */
public interface Adoption {
    /** The member whose state this replica is taking, or {@link Host#NOBODY}. */
    long donor();

    /** Which of the operator's choices the donor's state goes back to. */
    long donorGeneration();

    default boolean isAdopting() {
        return donor() != Host.NOBODY;
    }
}
