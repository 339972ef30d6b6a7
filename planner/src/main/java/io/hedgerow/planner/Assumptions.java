package io.hedgerow.planner;

import io.hedgerow.planner.model.Pipeline;
import io.hedgerow.planner.model.QuePaxaPaths;
import io.hedgerow.planner.model.QueueModel;
import io.hedgerow.planner.model.Ranges;

/**
 * What the planner takes the machines and the software to be like.
 *
 * @param queue for the stages that serve one command at a time
 * @param maxBatch the most commands in a batch; 1 turns batching off
 * @param window the most batches that a member has in flight
 */
public record Assumptions(MachineCosts costs, QueueModel queue, int maxBatch, int window, QuePaxaPaths quePaxa) {
    /** Batch limit and window are the library's own defaults. */
    public static final Assumptions DEFAULT =
            new Assumptions(MachineCosts.ASSUMED, QueueModel.MD1, 16_384, 16, QuePaxaPaths.CALM);

    static final int MEMORY_BUDGET_BYTES = 64 << 20;
    static final int SPREAD_FROM_BYTES = 4 << 10;
    static final double ELECTION_TIMEOUT_MS = 1000;

    private static final int MAX_BATCH_BYTES = 1 << 20;
    private static final int NEAR_WINDOW = 2;
    private static final double MS_PER_PLACE = 2;

    public Assumptions {
        Ranges.require("the batch limit", maxBatch, 1, Integer.MAX_VALUE);
        Ranges.require("the window", window, 1, Integer.MAX_VALUE);
    }

    /** The library spaces a member's batches by the round trip to its farthest peer, more of them the longer it is. */
    Pipeline pipeline(int commandBytes, double roundMs, double farthestMs) {
        double places = Math.min(window, NEAR_WINDOW + Math.floor(farthestMs / MS_PER_PLACE));
        double spacing = Math.max(roundMs, places > NEAR_WINDOW ? 2 * farthestMs : 0) / places;
        return new Pipeline(window, commandsPerBatch(commandBytes), roundMs, spacing);
    }

    /** A command larger than the limit on bytes makes a batch by itself. */
    int commandsPerBatch(int commandBytes) {
        return Math.max(1, Math.min(maxBatch, MAX_BATCH_BYTES / Math.max(1, commandBytes)));
    }
}
