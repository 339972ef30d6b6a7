package io.hedgerow.planner.internal.model;

import java.util.Arrays;

/** The arithmetic of EPaxos's commit. {@link EPaxosOrder} has the wait for dependencies that follows it. */
public final class EPaxos {
    /** The owner syncs before it sends, the others before they answer, and the owner again before it uses the commit. */
    public static final int SYNCS = 3;

    private static final int MOST_ABSENT_FROM_FAST_QUORUM = 2;

    private EPaxos() {}

    /** The owner is counted: 2 of 3, 3 of 5, 5 of 7. */
    public static int fastQuorum(int nodes) {
        return nodes - Math.min((nodes - 1) / 2, MOST_ABSENT_FROM_FAST_QUORUM);
    }

    /** A command that conflicts takes a second round, to a majority. */
    public static double commitDelay(double fastQuorumDelay, double majorityDelay, double conflictShare) {
        return fastQuorumDelay + conflictShare * majorityDelay;
    }

    /**
     * Estimates the share of commands that conflict.
     *
     * @param keyShares each key's share of the commands
     * @param otherRate the rate of interfering commands at the other leaders
     * @param window how long a command is open to conflict: about one round trip
     */
    public static double conflictShare(double[] keyShares, double otherRate, double window) {
        return Arrays.stream(keyShares)
                .map(share -> -share * Math.expm1(-otherRate * share * window))
                .sum();
    }
}
