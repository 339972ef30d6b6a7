package io.hedgerow.planner.internal.model;

import java.util.Arrays;

/** EPaxos, for comparison. Waiting for a command's dependencies before executing it is left out. */
public final class EPaxos {
    private EPaxos() {}

    /** The leader is counted. A cluster of even size needs a majority at least. */
    public static int fastQuorum(int nodes) {
        int failures = nodes / 2;
        return Math.max(failures + (failures + 1) / 2, QuorumDelay.majority(nodes));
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
