package io.hedgerow.lab.bench;

import io.hedgerow.NodeBuilder;
import io.hedgerow.api.Protocol;
import io.hedgerow.lab.load.Benchmark;
import io.hedgerow.lab.load.Measurement;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.local.EventCounts;
import io.hedgerow.lab.local.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A benchmark of replicas that share this JVM, through the public API.
 *
 * @param members if present, each group is placed on {@code replicas} of this many members
 * @param levels the numbers of outstanding commands, over all groups, to measure in turn on one cluster
 * @param warmup spent at each level before its window
 * @param settings whatever differs from the defaults, for every replica
 */
public record Bench(
        Protocol protocol,
        OptionalInt members,
        int replicas,
        int groups,
        List<Integer> levels,
        int commandBytes,
        Duration warmup,
        Duration window,
        Consumer<NodeBuilder> settings) {

    /** With a replica of every group on every member. */
    public Bench(
            Protocol protocol,
            int replicas,
            int groups,
            List<Integer> levels,
            int commandBytes,
            Duration warmup,
            Duration window,
            Consumer<NodeBuilder> settings) {
        this(protocol, OptionalInt.empty(), replicas, groups, levels, commandBytes, warmup, window, settings);
    }

    /** Reports each level as it ends, and keeps the replicas' data in a temporary directory under {@code parent}. */
    public void run(Path parent, BiConsumer<Measurement, Breakdown> report) throws IOException, InterruptedException {
        Workload workload = new Workload(commandBytes);
        EventCounts events = new EventCounts();
        try (Workspace workspace = Workspace.under(parent)) {
            Benchmark benchmark = new Benchmark(HedgerowTarget.start(workspace, this, events), workload);
            for (int level : levels) {
                List<Breakdown.Totals> edges = new ArrayList<>();
                Measurement measurement =
                        benchmark.measure(level, warmup, window, () -> edges.add(Breakdown.Totals.now(events)));
                double commands = (double) measurement.opsPerS() * ((double) window.toNanos() / 1e9);
                report.accept(measurement, Breakdown.of(edges.get(1).since(edges.get(0)), commands));
                if (!measurement.allApplied()) {
                    throw new IllegalStateException("not every replica applied exactly the commands that were sent");
                }
            }
        }
    }
}
