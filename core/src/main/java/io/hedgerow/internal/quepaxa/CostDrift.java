package io.hedgerow.internal.quepaxa;

/**
 * Tells a lasting change in a leader's cost from its usual jitter. Steady machines show a small change, and noisy ones
 * only a large one. Costs are compared by their logarithms, so a difference is a ratio.
 */
final class CostDrift {
    private static final int LASTING_INTERVALS = 3;
    private static final double LEAST_CHANGE = StrictMath.log(1.08);
    private static final double CERTAIN_CHANGE = StrictMath.log(1.5);
    private static final double JITTERS_IN_A_CHANGE = 3;

    private double baseline = Double.NaN;
    private double latest;
    /** The smoothed difference between one interval and the next. It starts high, and outlives a term. */
    private double jitter = StrictMath.log(1.2) / JITTERS_IN_A_CHANGE;
    /** Intervals in a row with a cost above the baseline or, if negative, below it. */
    private int run;

    /** Takes the cost of one more interval. The first is the baseline. */
    void add(long cost) {
        double level = StrictMath.log((double) cost);
        double change = Math.max(LEAST_CHANGE, Math.min(JITTERS_IN_A_CHANGE * jitter, CERTAIN_CHANGE));
        if (Double.isNaN(baseline)) baseline = level;
        else jitter += (Math.min(Math.abs(level - latest), change) - jitter) / 4;
        latest = level;
        if (level > baseline + change) run = Math.max(run, 0) + 1;
        else if (level < baseline - change) run = Math.min(run, 0) - 1;
        else run = 0;
    }

    /** An interval was too quiet to have a cost. */
    void interrupt() {
        run = 0;
    }

    void restart() {
        baseline = Double.NaN;
        run = 0;
    }

    boolean isUnderWay() {
        return run != 0;
    }

    boolean hasLasted() {
        return Math.abs(run) >= LASTING_INTERVALS;
    }
}
