package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.Ranges;

/**
 * The load to plan for.
 *
 * @param ratePerS commands a second from all clients together, sent whether or not earlier ones have been answered
 * @param conflictShare the share of commands that conflict, which only EPaxos minds. It is 1 unless the state
 *     machine declares its conflicts
 */
public record Workload(double ratePerS, int commandBytes, double conflictShare) {
    public static final Workload DEFAULT = new Workload(1000, 100, 1);

    public Workload {
        Ranges.require("the rate", ratePerS, 0, 1e12);
        Ranges.require("the command size in bytes", commandBytes, 0, 1 << 30);
        Ranges.require("the conflict rate", conflictShare, 0, 1);
    }
}
