package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.LibraryDefaults;
import io.hedgerow.planner.internal.model.Pipeline;
import io.hedgerow.planner.internal.model.Ranges;

/**
 * What the planner takes the machines and the software to be like.
 *
 * @param queue for the stages that serve one job at a time
 * @param maxBatch the most commands in a batch; 1 turns batching off
 * @param window the most batches that a member has in flight
 * @param sharedCores the cores of one machine that holds all the replicas, or {@link #OWN_MACHINES}
 */
public record Assumptions(
        MachineCosts costs, QueueModel queue, int maxBatch, int window, QuePaxaPaths quePaxa, int sharedCores) {
    /** Each replica has a machine to itself, with a core for every thread. */
    public static final int OWN_MACHINES = 0;

    /** The most commands that the library puts in a batch, unless it is told otherwise. */
    public static final int LIBRARY_BATCH_COMMANDS = LibraryDefaults.BATCH_COMMANDS;

    /** The most bytes that the library puts in a batch. The model takes this as fixed, so a load that tests it must too. */
    public static final int LIBRARY_BATCH_BYTES = LibraryDefaults.BATCH_BYTES;

    public static final Assumptions DEFAULT = new Assumptions(
            MachineCosts.ASSUMED,
            QueueModel.MD1,
            LibraryDefaults.BATCH_COMMANDS,
            LibraryDefaults.WINDOW_BATCHES,
            QuePaxaPaths.CALM,
            OWN_MACHINES);

    public Assumptions {
        Ranges.require("the batch limit", maxBatch, 1, Integer.MAX_VALUE);
        Ranges.require("the window", window, 1, Integer.MAX_VALUE);
        Ranges.require("the number of shared cores", sharedCores, 0, 4096);
    }

    public Assumptions with(MachineCosts other) {
        return new Assumptions(other, queue, maxBatch, window, quePaxa, sharedCores);
    }

    /** With all replicas on one machine, whose cores and disk they share, and whose links have no limit. */
    public Assumptions sharing(int cores) {
        return new Assumptions(costs, queue, maxBatch, window, quePaxa, cores);
    }

    /** Whether all replicas share one machine, as in a benchmark. */
    public boolean oneMachine() {
        return sharedCores != OWN_MACHINES;
    }

    /**
     * A member's window, as the library opens it.
     *
     * @param wayMs the lesser of the round trip to its farthest peer and its quickest commit
     */
    Pipeline pipeline(int commandBytes, double roundMs, double wayMs) {
        int near = LibraryDefaults.NEAR_BATCHES;
        double places = Math.min(window, near + Math.floor(wayMs / LibraryDefaults.MS_PER_BATCH));
        double spacing = Math.max(roundMs, places > near ? 2 * wayMs : 0) / places;
        return new Pipeline(window, commandsPerBatch(commandBytes), roundMs, spacing);
    }

    static double windowBytes(double wayMs, int voters) {
        double quotas = 1 + Math.floor(wayMs / LibraryDefaults.MS_PER_QUOTA);
        double share = Math.max(LibraryDefaults.QUOTA_BYTES, 0.75 * LibraryDefaults.UNDECIDED_BYTES / voters);
        return Math.min(share, LibraryDefaults.QUOTA_BYTES * quotas);
    }

    /** A command larger than the limit on bytes makes a batch by itself. */
    int commandsPerBatch(int commandBytes) {
        return Math.max(1, Math.min(maxBatch, LibraryDefaults.BATCH_BYTES / Math.max(1, commandBytes)));
    }
}
