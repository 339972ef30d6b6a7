package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.Ranges;

/**
 * How often QuePaxa leaves its fast path, and how soon it then decides. Each step is one durable quorum round.
 *
 * @param fastShare the share of slots that the leader decides in one step
 * @param roundSuccess the chance that a slow round decides: 1 for a lone proposer, at least 0.5 under contention
 */
public record QuePaxaPaths(double fastShare, double roundSuccess) {
    public static final QuePaxaPaths CALM = new QuePaxaPaths(1, 1);

    public QuePaxaPaths {
        Ranges.require("the share of slots on the fast path", fastShare, 0, 1);
        Ranges.require("the chance that a slow round decides", roundSuccess, 0.5, 1);
    }

    /** A round decides in its third step, and one that fails takes four. */
    public double slowSteps() {
        return 4 / roundSuccess - 1;
    }

    public double meanSteps() {
        return fastShare + (1 - fastShare) * slowSteps();
    }

    /**
     * The mean time in quorum rounds. With a commit quorum the fast path needs only that, but leaving the first step
     * undecided needs the recovery quorum. Later steps take majorities.
     */
    double meanDelay(double commitDelay, double recoveryDelay, double majorityDelay) {
        return fastShare * commitDelay + (1 - fastShare) * (recoveryDelay + (slowSteps() - 1) * majorityDelay);
    }

    /** With the leader down, how long the backup of this rank, counted from 1, takes to decide. */
    public double takeover(int rank, double hedgingDelay, double backupQuorumDelay) {
        return rank * hedgingDelay + slowSteps() * backupQuorumDelay;
    }
}
