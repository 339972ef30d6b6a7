package io.hedgerow.planner.internal.model;

/** When a leader syncs its own copy, compared with sending it. */
public enum DiskOrder {
    /** While the copies travel. */
    PARALLEL,
    /** Before it sends anything. */
    FIRST;

    /** The time to a quorum of synced copies, where every node spends {@code disk} on its own. */
    public double durableQuorum(double quorumDelay, double disk, int quorum) {
        return quorumDelay + (this == FIRST && quorum > 1 ? 2 : 1) * disk;
    }
}
