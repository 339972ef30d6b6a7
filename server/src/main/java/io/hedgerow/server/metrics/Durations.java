package io.hedgerow.server.metrics;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** A histogram whose buckets double from 125 microseconds to 16 s, and so include those of etcd's syncs. Thread-safe. */
final class Durations {
    private static final long FIRST_BOUND_NANOS = 125_000;
    private static final int BOUNDS = 18;
    private static final double NANOS_PER_SECOND = 1e9;

    private final LongAdder[] counts =
            Stream.generate(LongAdder::new).limit(BOUNDS + 1).toArray(LongAdder[]::new);
    private final LongAdder totalNanos = new LongAdder();

    void record(long nanos) {
        int doublings = Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, nanos - 1) / FIRST_BOUND_NANOS);
        counts[Math.min(doublings, BOUNDS)].increment();
        totalNanos.add(nanos);
    }

    /** The upper bound of each bucket, in seconds. */
    static double[] bounds() {
        double[] bounds = new double[BOUNDS + 1];
        Arrays.setAll(bounds, index -> (FIRST_BOUND_NANOS << index) / NANOS_PER_SECOND);
        bounds[BOUNDS] = Double.POSITIVE_INFINITY;
        return bounds;
    }

    long[] counts() {
        return Arrays.stream(counts).mapToLong(LongAdder::sum).toArray();
    }

    double totalSeconds() {
        return totalNanos.sum() / NANOS_PER_SECOND;
    }
}
