package io.hedgerow.internal.quepaxa;

import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Value;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Steady open-loop writes to a cluster in simulated time, with the latency of each at its origin. */
final class Load {
    private record Write(long origin, Batch batch, long at) {}

    private final CoreCluster<Message, Schedule> cluster;
    private final Duration gap;
    private final long[] origins;
    private final Map<BatchId, Write> waiting = new LinkedHashMap<>();
    private final Map<Long, Long> seen = new HashMap<>();
    private final List<Long> latencies = new ArrayList<>();
    private Runnable eachWrite = () -> {};
    private int turn;

    Load(CoreCluster<Message, Schedule> cluster, Duration gap, long... origins) {
        this.cluster = cluster;
        this.gap = gap;
        this.origins = origins;
    }

    static Load everywhere(CoreCluster<Message, Schedule> cluster, Duration gap) {
        return new Load(
                cluster,
                gap,
                cluster.members().stream().mapToLong(Long::longValue).toArray());
    }

    /** Runs something, such as an attacker, before each write. */
    Load with(Runnable step) {
        eachWrite = step;
        return this;
    }

    Load run(Duration time) {
        for (long end = cluster.now() + time.toNanos(); cluster.now() < end; ) {
            eachWrite.run();
            long origin = origins[turn++ % origins.length];
            Batch batch = cluster.batch(origin, "w");
            waiting.put(batch.id(), new Write(origin, batch, cluster.now()));
            cluster.propose(origin, batch).advance(gap).resetCounts();
            collect();
        }
        return this;
    }

    /** Waits for every write so far. */
    Load drain() {
        cluster.runUntil(() -> collect().waiting.isEmpty(), ofSeconds(10));
        return this;
    }

    /** Forgets the latencies so far. */
    Load reset() {
        latencies.clear();
        return this;
    }

    /** Latencies are rounded up to the gap between writes. */
    Duration median() {
        return ofNanos(latencies.stream().sorted().toList().get(latencies.size() / 2));
    }

    Duration worst() {
        return ofNanos(Collections.max(latencies));
    }

    private Load collect() {
        for (long origin : origins) {
            for (Value value :
                    cluster.log(origin, seen.getOrDefault(origin, 0L)).values()) {
                for (Batch batch : value.batches()) {
                    Write write = batch.id().origin() == origin ? waiting.remove(batch.id()) : null;
                    if (write != null) latencies.add(cluster.now() - write.at());
                }
            }
            seen.put(origin, cluster.host(origin).prefix());
        }
        return this;
    }
}
