package io.hedgerow.cli.measure;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Tls;
import io.hedgerow.cli.common.LogLevel;
import io.hedgerow.lab.bench.Bench;
import io.hedgerow.lab.bench.Breakdown;
import io.hedgerow.lab.load.Measurement;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.local.LocalCluster;
import io.hedgerow.planner.Assumptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "bench",
        description = "Measures closed-loop writes to replicas in this JVM, with real sockets and syncs.",
        showDefaultValues = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class BenchCommand implements Callable<Integer> {
    private static final int MAX_SECONDS = 86_400;

    @Spec
    private CommandSpec spec;

    @Option(
            names = "--protocol",
            paramLabel = "P",
            description = "quepaxa, multi-paxos, raft, mencius, rabia or epaxos.")
    private Protocol protocol = Protocol.QUEPAXA;

    @Option(names = "--replicas", paramLabel = "N", description = "How many replicas, up to 13.")
    private int replicas = 3;

    @Option(
            names = "--members",
            paramLabel = "M",
            description = "Places each group's replicas on some of this many members, up to 26.")
    private @Nullable Integer members;

    @Option(names = "--groups", paramLabel = "G", description = "How many groups share the keys.")
    private int groups = 1;

    @Option(
            names = "--outstanding",
            paramLabel = "K",
            split = ",",
            defaultValue = "1024",
            description = "Commands in flight over all groups. A list is measured in turn, on one cluster.")
    private List<Integer> levels;

    @Option(names = "--size", paramLabel = "BYTES", description = "A command's size, its 9-byte header included.")
    private int size = Workload.DEFAULT_BYTES;

    @Option(
            names = "--batch",
            paramLabel = "N",
            showDefaultValue = Visibility.NEVER,
            description = "The most commands in a batch; 1 turns batching off.")
    private int batch = Assumptions.LIBRARY_BATCH_COMMANDS;

    @Option(
            names = "--tls",
            paramLabel = "FILE",
            arity = "2",
            showDefaultValue = Visibility.NEVER,
            description = "A self-signed PEM certificate for 127.0.0.1, and its key, for mutual TLS between replicas.")
    private List<Path> tls = new ArrayList<>();

    @Option(
            names = "--shards",
            paramLabel = "N",
            description = "Loops on each replica; by default, half of the processors.")
    private @Nullable Integer shards;

    @Option(
            names = "--breakdown",
            description = "Also print the work for each batch, and each thread's share of the time.")
    private boolean breakdown;

    @Option(names = "--seconds", paramLabel = "S", description = "How long to measure each level.")
    private double seconds = 10;

    @Option(names = "--warmup", paramLabel = "S", description = "How long to run each level before measuring it.")
    private double warmup = 5;

    @Option(names = "--temp-dir", paramLabel = "DIR", description = "Where the replicas keep their data meanwhile.")
    private Path parent = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--json", description = "Print one line of JSON for each level.")
    private boolean json;

    @Override
    public Integer call() throws IOException, InterruptedException {
        LogLevel.defaultTo("warn");
        Ranges ranges = new Ranges(spec);
        levels.forEach(level -> ranges.check("--outstanding", level, 1, 1 << 20));
        ranges.check("--batch", batch, 1, 1 << 20);
        if (shards != null) ranges.check("--shards", shards, 1, 64);
        Bench bench = new Bench(
                protocol,
                members == null ? OptionalInt.empty() : OptionalInt.of(checkPlacement(ranges, members)),
                ranges.check("--replicas", replicas, 1, 13),
                ranges.check("--groups", groups, 1, 10_000),
                levels,
                ranges.check("--size", size, Workload.HEADER_BYTES, Workload.MAX_BYTES),
                ranges.seconds("--warmup", warmup, 0, MAX_SECONDS),
                ranges.seconds("--seconds", seconds, 0.1, MAX_SECONDS),
                this::configure);
        spec.commandLine()
                .getErr()
                .printf(
                        Locale.ROOT,
                        "%s, %sreplicas: %d, groups: %d, %d-byte commands; about %.0f s%n",
                        protocol,
                        members == null ? "" : "members: " + members + ", ",
                        replicas,
                        groups,
                        size,
                        levels.size() * (warmup + seconds));
        bench.run(
                parent,
                (level, work) ->
                        spec.commandLine().getOut().println(json ? asJson(level, work) : asText(level) + asText(work)));
        return 0;
    }

    private int checkPlacement(Ranges ranges, int count) {
        try {
            GroupOptions.of(LocalCluster.MACHINE).withReplicas(replicas);
        } catch (IllegalArgumentException refusal) {
            throw new ParameterException(spec.commandLine(), "with --members, " + refusal.getMessage());
        }
        return ranges.check("--members", count, replicas, 26);
    }

    private void configure(NodeBuilder replica) {
        replica.batchLimits(batch, Assumptions.LIBRARY_BATCH_BYTES);
        if (shards != null) replica.shards(shards);
        if (!tls.isEmpty()) replica.tls(new Tls(tls.get(0), tls.get(1), tls.get(0)));
    }

    private String asText(Breakdown work) {
        if (!breakdown) return "";
        String text =
                String.format("%n  for each batch: %s%n  threads' shares: %s", work.perBatch(), work.threadShares());
        if (work.projectedOpsPerS() == null) return text;
        return text
                + String.format(
                        Locale.ROOT,
                        "%n  projected for 20 cores, not measured: %,d commands/s",
                        work.projectedOpsPerS());
    }

    private String asJson(Measurement level, Breakdown work) {
        ObjectNode line = JsonNodeFactory.instance
                .objectNode()
                .put("protocol", protocol.toString())
                .put("members", members == null ? replicas : members)
                .put("replicas", replicas)
                .put("groups", groups)
                .put("batch", batch)
                .put("tls", !tls.isEmpty());
        line.setAll(Figures.asJson(level));
        if (breakdown) line.setAll(Figures.asJson(work));
        return line.toString();
    }

    private static String asText(Measurement level) {
        return String.format(
                Locale.ROOT,
                "%,d outstanding: %,d commands/s, median %.3f ms, p99 %.3f ms, max %.1f ms, %,d errors%n"
                        + "  %.2f cores, GC %d ms, JIT %d ms, stolen %d ms; %s; %s",
                level.outstanding(),
                level.opsPerS(),
                level.p50Ms(),
                level.p99Ms(),
                level.maxMs(),
                level.errors(),
                level.cores(),
                level.gcMs(),
                level.jitMs(),
                level.stealMs(),
                level.leaderKept() ? "same leader" : "the leader changed",
                level.allApplied() ? "every replica applied everything" : "REPLICAS DIFFER");
    }
}
