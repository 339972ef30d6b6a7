package io.hedgerow.sim.internal.run;

import static java.time.Duration.ofNanos;

import io.hedgerow.api.Protocol;
import io.hedgerow.sim.ClusterBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Runs a range of seeds on several threads, and sums up. The result does not depend on the number of threads. */
public final class Campaign {
    private final NavigableMap<String, Long> counts = new TreeMap<>();
    private final NavigableMap<Integer, Long> seedsBySize = new TreeMap<>();
    private final NavigableMap<Long, Outcome> failures = new TreeMap<>();
    private long seeds;
    private long simulatedNanos;

    private Campaign() {}

    /** Runs {@code count} seeds from {@code first} on, as {@link RandomRun#run} does. */
    public static Campaign run(
            List<Protocol> protocols, long first, long count, int threads, Consumer<ClusterBuilder> adjust) {
        Campaign campaign = new Campaign();
        AtomicLong taken = new AtomicLong();
        Runnable work = () -> {
            for (long index = taken.getAndIncrement(); index < count; index = taken.getAndIncrement()) {
                campaign.add(RandomRun.run(first + index, protocols, adjust));
            }
        };
        Executor ownThread = task -> new Thread(task, "hedgerow-sim").start();
        List<CompletableFuture<Void>> workers = new ArrayList<>();
        for (int i = 0; i < Math.min(threads, count); i++) workers.add(CompletableFuture.runAsync(work, ownThread));
        workers.forEach(CompletableFuture::join);
        return campaign;
    }

    private synchronized void add(Outcome outcome) {
        seeds++;
        simulatedNanos += outcome.simulatedNanos();
        seedsBySize.merge(outcome.founders(), 1L, Long::sum);
        outcome.counts().forEach((what, count) -> counts.merge(what, count, Long::sum));
        if (outcome.failure().isPresent()) failures.put(outcome.seed(), outcome);
    }

    public long seeds() {
        return seeds;
    }

    public Duration simulatedTime() {
        return ofNanos(simulatedNanos);
    }

    /** How many seeds had each number of founders. */
    public Map<Integer, Long> seedsBySize() {
        return Collections.unmodifiableMap(seedsBySize);
    }

    /** How often each kind of call, fault and event happened, in all runs together. */
    public Map<String, Long> counts() {
        return Collections.unmodifiableMap(counts);
    }

    public long acknowledged() {
        return counts.getOrDefault("command.acknowledged", 0L);
    }

    public long faults() {
        return counts.subMap("fault.", "fault/").values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /** The runs that broke a promise or stalled, by seed. */
    public List<Outcome> failures() {
        return List.copyOf(failures.values());
    }

    public long stalls() {
        return failures.values().stream().filter(Outcome::stalled).count();
    }

    public long violations() {
        return failures.size() - stalls();
    }
}
