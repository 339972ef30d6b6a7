package io.hedgerow.lab.load;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** The method by which every system is measured: one {@link ClosedLoop} at the leader. */
public final class Benchmark {
    private static final long APPLY_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final Target target;
    private final int commandBytes;
    private final ClosedLoop client;

    public Benchmark(Target target, Workload workload) {
        this.target = target;
        commandBytes = workload.commandBytes();
        client = new ClosedLoop(target, workload);
    }

    /** Warms up, measures, and then waits for every replica to apply everything. It may be repeated. */
    public Measurement measure(int outstanding, Duration warmup, Duration window) throws InterruptedException {
        return measure(outstanding, warmup, window, () -> {});
    }

    /** The same, and runs {@code atEdge} as the window opens and as it closes. */
    public Measurement measure(int outstanding, Duration warmup, Duration window, Runnable atEdge)
            throws InterruptedException {
        long earlierErrors = client.errors();
        target.aimAtLeader();
        client.drive(outstanding, warmup);
        if (!target.leaderKept()) target.aimAtLeader();

        atEdge.run();
        ProcessCosts before = ProcessCosts.sinceStart();
        long start = System.nanoTime();
        Histogram latencies = client.drive(outstanding, window);
        double seconds = (System.nanoTime() - start) / 1e9;
        ProcessCosts costs = ProcessCosts.sinceStart().minus(before);
        atEdge.run();
        boolean leaderKept = target.leaderKept();

        boolean allApplied = client.drain() && awaitApplied();
        return new Measurement(
                outstanding,
                commandBytes,
                Math.round(latencies.getTotalCount() / seconds),
                millis(latencies.getMean()),
                millis((double) latencies.getValueAtPercentile(50)),
                millis((double) latencies.getValueAtPercentile(99)),
                millis(latencies.getMaxValueAsDouble()),
                client.errors() - earlierErrors,
                Math.round(costs.processorMillis() / seconds / 10) / 100.0,
                costs.collectorMillis(),
                costs.compilerMillis(),
                costs.stolenMillis(),
                leaderKept,
                client.sent(),
                allApplied);
    }

    private boolean awaitApplied() throws InterruptedException {
        for (long start = System.nanoTime(); System.nanoTime() - start < APPLY_NANOS; Thread.sleep(10)) {
            List<Long> counts = target.applied();
            long least = Collections.min(counts);
            long most = Collections.max(counts);
            // A failed command may or may not have been applied, but alike everywhere.
            if (least == most && least >= client.sent() - client.errors()) return most <= client.sent();
        }
        return false;
    }

    private static double millis(double nanos) {
        return Math.round(nanos / 1e3) / 1e3;
    }
}
