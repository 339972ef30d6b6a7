package io.hedgerow.sim.campaign;

import static java.time.Duration.ofNanos;

import io.hedgerow.api.Protocol;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.Outcome;
import io.hedgerow.sim.internal.run.RandomRun;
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

/**
 * Runs a range of seeds on several threads, and sums up, as {@code hedgerow sim} does. Each seed decides a cluster, a
 * workload and faults. The result does not depend on the number of threads.
 */
public final class Campaign {
    /**
     * A run that failed.
     *
     * @param cause its message says what went wrong
     * @param kind whether a check noticed it, and which sort of check
     */
    public record Failure(long seed, Throwable cause, Kind kind) {
        /** The ways in which a run can fail. */
        public enum Kind {
            /** A check found that a safety promise was broken. */
            BROKEN_PROMISE,
            /** Nothing wrong was done, but service did not return once the faults were over. */
            STALL,
            /** An exception escaped from a node or from the simulator. */
            EXCEPTION
        }
    }

    private final NavigableMap<String, Long> counts = new TreeMap<>();
    private final NavigableMap<Integer, Long> seedsBySize = new TreeMap<>();
    private final NavigableMap<Long, Failure> failures = new TreeMap<>();
    private long seeds;
    private long simulatedNanos;

    private Campaign() {}

    /**
     * Runs {@code count} seeds from {@code first} on, and returns when all have ended.
     *
     * @param protocols those that groups may start with; if there are several, groups switch between them
     * @param adjust has the last word on each seed's cluster, for example to add a trace. It runs on that seed's thread.
     */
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
        outcome.failure()
                .ifPresent(cause -> failures.put(outcome.seed(), new Failure(outcome.seed(), cause, kindOf(outcome))));
    }

    private static Failure.Kind kindOf(Outcome failed) {
        if (failed.stalled()) return Failure.Kind.STALL;
        return failed.failure().orElseThrow() instanceof Violation
                ? Failure.Kind.BROKEN_PROMISE
                : Failure.Kind.EXCEPTION;
    }

    /** How many seeds ran. */
    public long seeds() {
        return seeds;
    }

    /** The simulated time of all runs together. */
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

    /** How many commands were acknowledged, in all runs together. */
    public long acknowledged() {
        return counts.getOrDefault("command.acknowledged", 0L);
    }

    /** How many faults were injected, in all runs together. */
    public long faults() {
        return counts.subMap("fault.", "fault/").values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /** The runs that failed, by seed. */
    public List<Failure> failures() {
        return List.copyOf(failures.values());
    }

    /** How many runs failed only for want of progress. */
    public long stalls() {
        return failures.values().stream()
                .filter(failure -> failure.kind() == Failure.Kind.STALL)
                .count();
    }

    /** How many runs failed in any other way. */
    public long violations() {
        return failures.size() - stalls();
    }
}
