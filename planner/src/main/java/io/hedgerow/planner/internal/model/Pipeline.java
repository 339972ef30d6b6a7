package io.hedgerow.planner.internal.model;

/**
 * A member's window of batches in flight. Full batches leave as soon as there is room, and the rest at even intervals.
 *
 * @param round how long a batch stays in flight
 * @param spacing the interval between batches that are not full
 */
public record Pipeline(int window, double maxBatch, double round, double spacing) {
    public double capacity() {
        return places().capacity();
    }

    public Pipeline lengthenedBy(double time) {
        return new Pipeline(window, maxBatch, round + time, spacing);
    }

    /** The mean wait to leave. With a window of one, the whole round is a batching stage. */
    public double meanWait(double rate) {
        if (rate == 0) {
            return 0;
        }
        double forItsTurn = turns().meanTime(rate) - spacing;
        double toFill = (maxBatch - 1) / (2 * rate);
        double forAPlace = places().meanTime(rate) - round / window;
        return Math.max(forAPlace, Math.min(forItsTurn, toFill));
    }

    public double batchRate(double rate) {
        return rate / meanBatch(rate);
    }

    public double meanBatch(double rate) {
        return Math.min(maxBatch, turns().meanBatch(rate));
    }

    private BatchingStage turns() {
        return BatchingStage.unlimited(spacing, 0);
    }

    private BatchingStage places() {
        return new BatchingStage(round / window, 0, maxBatch);
    }
}
