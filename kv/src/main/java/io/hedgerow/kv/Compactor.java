package io.hedgerow.kv;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Compacts at intervals. Every member may run one: each keeps what it was told to, and a repeat is just refused. */
final class Compactor {
    private static final int STEPS_PER_RETENTION = 10;
    private static final Duration SHORTEST_RETENTION = Duration.ofSeconds(1);
    private static final Duration COUNT_INTERVAL = Duration.ofSeconds(30);

    private final KeyValueStore store;
    private final Scheduler scheduler;
    private final Duration interval;
    private final LongSupplier target;
    private volatile boolean stopped;

    private Compactor(KeyValueStore store, Scheduler scheduler, Duration interval, LongSupplier target) {
        this.store = store;
        this.scheduler = scheduler;
        this.interval = interval;
        this.target = target;
    }

    static Runnable byAge(KeyValueStore store, Scheduler scheduler, Duration retention) {
        if (retention.compareTo(SHORTEST_RETENTION) < 0) {
            throw new IllegalArgumentException("history must be kept for at least a second, not " + retention);
        }
        Queue<Long> samples = new ArrayDeque<>();
        LongSupplier oldestSample = () -> {
            samples.add(store.localSummary().revision());
            return samples.size() > STEPS_PER_RETENTION ? samples.remove() : 0;
        };
        return new Compactor(store, scheduler, retention.dividedBy(STEPS_PER_RETENTION), oldestSample).start();
    }

    static Runnable byCount(KeyValueStore store, Scheduler scheduler, long count) {
        if (count <= 0) throw new IllegalArgumentException("at least one revision must be kept, not " + count);
        return new Compactor(
                        store,
                        scheduler,
                        COUNT_INTERVAL,
                        () -> store.localSummary().revision() - count)
                .start();
    }

    private Runnable start() {
        scheduler.schedule(0, this::step);
        return () -> stopped = true;
    }

    private void step() {
        if (stopped) return;
        long revision = target.getAsLong();
        // A failure needs no handling: the next step aims at least as far.
        if (revision > Math.max(1, store.localSummary().compactedRevision())) store.compact(revision);
        scheduler.schedule(TimeUnit.NANOSECONDS.convert(interval), this::step);
    }
}
