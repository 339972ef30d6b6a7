package io.hedgerow.lab.bench;

import io.hedgerow.lab.local.EventCounts;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a benchmark's work went. The names, in snake case, are those of the printed JSON.
 *
 * @param perBatch for each batch, on all replicas together: commands, log records, messages, steps and common events
 * @param threadShares each kind of thread's share of the processor time that Java's threads took
 * @param projectedOpsPerS what one member with 20 cores of its own could take, if its threads' costs for each command
 *     stayed as they are here. It is a projection, and absent unless every member ran several shards.
 */
public record Breakdown(
        Map<String, Double> perBatch,
        Map<String, Double> threadShares,
        @Nullable Long projectedOpsPerS) {
    private static final int CORES = 20;
    private static final int SHARDS = CORES / 2;
    private static final double RARE = 0.005;
    private static final Pattern NODES_THREAD = Pattern.compile("hedgerow-([a-z])-([a-z]+).*");

    /** The running totals at one instant. */
    record Totals(Map<String, Long> counts, Map<String, Long> nanosByThread) {
        static Totals now(EventCounts events) {
            ThreadMXBean threads = ManagementFactory.getThreadMXBean();
            Map<String, Long> nanos = new HashMap<>();
            for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds())) {
                if (thread != null)
                    nanos.merge(thread.getThreadName(), threads.getThreadCpuTime(thread.getThreadId()), Long::sum);
            }
            return new Totals(events.all(), nanos);
        }

        Totals since(Totals earlier) {
            return new Totals(minus(counts, earlier.counts), minus(nanosByThread, earlier.nanosByThread));
        }

        private static Map<String, Long> minus(Map<String, Long> later, Map<String, Long> earlier) {
            Map<String, Long> growth = new TreeMap<>();
            later.forEach((name, total) -> growth.put(name, Math.max(0, total - earlier.getOrDefault(name, 0L))));
            return growth;
        }
    }

    static Breakdown of(Totals spent, double commands) {
        Map<String, Double> perBatch = new TreeMap<>();
        double batches = (double) Math.max(1, spent.counts.getOrDefault("batches", 0L));
        perBatch.put("commands", rounded(commands / batches));
        spent.counts.forEach((name, count) -> {
            double each = count.doubleValue() / batches;
            if (each >= RARE && !name.equals("batches")) perBatch.put(name, rounded(each));
        });

        Map<String, Double> shares = new TreeMap<>();
        Map<String, Map<String, LongSummaryStatistics>> members = new HashMap<>();
        double all = spent.nanosByThread.values().stream()
                .mapToDouble(Long::doubleValue)
                .sum();
        spent.nanosByThread.forEach((thread, nanos) -> {
            Matcher name = NODES_THREAD.matcher(thread);
            boolean ofNode = name.matches();
            shares.merge(ofNode ? name.group(2) : "client", nanos.doubleValue() / all, Double::sum);
            if (!ofNode) return;
            members.computeIfAbsent(name.group(1), member -> new HashMap<>())
                    .computeIfAbsent(name.group(2), kind -> new LongSummaryStatistics())
                    .accept(nanos);
        });
        shares.replaceAll((kind, share) -> rounded(share));
        if (!members.values().stream().allMatch(member -> member.containsKey("shard")))
            return new Breakdown(perBatch, shares, null);
        double busiest = members.values().stream()
                .mapToDouble(Breakdown::busiestThreadNanos)
                .max()
                .orElseThrow();
        return new Breakdown(perBatch, shares, Math.round(commands * 1e9 / busiest));
    }

    /**
     * The time that the same work would take the busiest thread of a large machine. The log has one thread, and so have
     * the links: their part is what the node's loop takes beyond a shard that has no sockets. All else is divided.
     */
    private static double busiestThreadNanos(Map<String, LongSummaryStatistics> member) {
        ToDoubleFunction<String> sum = kind ->
                (double) member.getOrDefault(kind, new LongSummaryStatistics()).getSum();
        double oneShard = Objects.requireNonNull(member.get("shard")).getAverage();
        double links = Math.max(0, sum.applyAsDouble("loop") - oneShard);
        double groups = sum.applyAsDouble("loop") - links + sum.applyAsDouble("shard");
        double divided = Math.max(sum.applyAsDouble("apply"), sum.applyAsDouble("callbacks")) / SHARDS;
        double whole = member.keySet().stream().mapToDouble(sum).sum();
        return DoubleStream.of(links + groups / SHARDS, sum.applyAsDouble("log"), divided, whole / CORES)
                .max()
                .orElseThrow();
    }

    private static double rounded(double value) {
        return Math.round(value * 1000) / 1000.0;
    }
}
