package io.hedgerow.lab.growth;

import io.hedgerow.api.Placement;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes at a steady rate, each time from a random member to a random group, and keeps count for each group. */
final class Writers {
    private static final Logger LOG = LoggerFactory.getLogger(Writers.class);
    private static final Duration BETWEEN_CALLS = Duration.ofMillis(5);
    private static final byte[] COMMAND = new byte[100];

    private final LargeCluster large;
    private final SimulatedCluster cluster;
    private final List<SimulatedMember> callers;
    private final List<Placement> groups;
    private final SplittableRandom random;
    private final Map<String, Long> acknowledged = new HashMap<>();
    private final Map<String, Long> unacknowledged = new HashMap<>();
    private long open;
    private boolean stopped;
    long calls;
    long failed;
    long slowestNanos;

    Writers(LargeCluster large, List<SimulatedMember> callers, List<Placement> groups) {
        this.large = large;
        this.callers = callers;
        this.groups = groups;
        cluster = large.cluster;
        random = cluster.random("writers");
    }

    /** Writes once to every group, so that each has a history to lose, and then goes on in the background. */
    void start() {
        large.forEach(groups, group -> write(cluster.member(group.voters().get(0)), group.group()));
        keepWriting();
    }

    /** Returns when every call has ended. */
    void stop() {
        stopped = true;
        cluster.runUntil(() -> open == 0);
    }

    /** Reads each group that was written to on its newest voter, and counts those that hold too little or too much. */
    int countWrongGroups(List<Placement> now) {
        List<Placement> written = now.stream()
                .filter(group -> acknowledged.containsKey(group.group()))
                .toList();
        return Collections.frequency(large.forEach(written, this::holdsWhatWasWritten), false);
    }

    private CompletableFuture<Boolean> holdsWhatWasWritten(Placement group) {
        long least = acknowledged.getOrDefault(group.group(), 0L);
        long most = least + unacknowledged.getOrDefault(group.group(), 0L);
        SimulatedMember reader = group.voters().stream()
                .map(cluster::member)
                .filter(SimulatedMember::isRunning)
                .reduce((older, newer) -> newer)
                .orElse(callers.get(0));
        return reader.node()
                .group(group.group())
                .thenCompose(handle -> handle.query(COMMAND))
                .thenApply(result -> ByteBuffer.wrap(result.reply()).getLong())
                .handle((count, failure) -> failure == null && least <= count && count <= most);
    }

    private void keepWriting() {
        if (stopped || groups.isEmpty()) return;
        write(
                callers.get(random.nextInt(callers.size())),
                groups.get(random.nextInt(groups.size())).group());
        cluster.schedule(BETWEEN_CALLS, this::keepWriting);
    }

    private CompletableFuture<Boolean> write(SimulatedMember caller, String group) {
        long start = cluster.nanoTime();
        calls++;
        open++;
        return caller.node()
                .group(group)
                .thenCompose(handle -> handle.submit(COMMAND))
                .handle((result, failure) -> {
                    open--;
                    slowestNanos = Math.max(slowestNanos, cluster.nanoTime() - start);
                    (failure == null ? acknowledged : unacknowledged).merge(group, 1L, Long::sum);
                    if (failure != null && failed++ == 0)
                        LOG.error("The first call to fail was {}'s on {}: {}", caller, group, failure.getMessage());
                    return failure == null;
                });
    }
}
