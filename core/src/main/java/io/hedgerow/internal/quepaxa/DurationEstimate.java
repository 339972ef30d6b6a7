package io.hedgerow.internal.quepaxa;

/** A smoothed mean and deviation of a duration, with the gains that TCP uses for round trips (RFC 6298). */
final class DurationEstimate {
    private long mean;
    private long deviation;

    void add(long nanos) {
        if (mean == 0) {
            mean = Math.max(1, nanos);
            deviation = nanos / 4;
        } else {
            deviation += (Math.abs(nanos - mean) - deviation) / 4;
            mean += (nanos - mean) / 8;
        }
    }

    void clear() {
        mean = 0;
        deviation = 0;
    }

    boolean isKnown() {
        return mean != 0;
    }

    long mean() {
        return mean;
    }

    /** A duration that a sample seldom exceeds. It keeps a margin even when samples hardly vary. */
    long bound() {
        return mean + Math.max(4 * deviation, mean / 4);
    }
}
