package io.hedgerow.cli.measure;

import io.hedgerow.cli.common.LogLevel;
import io.hedgerow.lab.limits.CatchUp;
import io.hedgerow.lab.limits.IdleGroups;
import io.hedgerow.lab.limits.LongLog;
import io.hedgerow.lab.limits.Overload;
import io.hedgerow.lab.limits.RetainedSlots;
import io.hedgerow.lab.limits.Rig;
import io.hedgerow.lab.limits.SnapshotLatency;
import io.hedgerow.lab.limits.Soak;
import io.hedgerow.lab.limits.Switches;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

@Command(
        name = "limits",
        description = "Measures what a real node can bear, and prints the figures.",
        synopsisSubcommandLabel = "MEASUREMENT",
        commandListHeading = "Measurements:%n")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class LimitsCommand {
    private static final int DAY = 86_400;

    @Spec
    private CommandSpec spec;

    @Option(
            names = "--temp-dir",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "Where the members keep their data meanwhile.")
    private Path parent = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print the figures as JSON.")
    private boolean json;

    static final class Heap {
        @Option(names = "--heap", paramLabel = "MIB", description = "Each member's heap.")
        private int mib = 256;
    }

    @Command(name = "idle-groups", description = "Heap and threads of many idle groups.", showDefaultValues = true)
    void idleGroups(
            @Mixin Heap heap,
            @Option(names = "--groups", paramLabel = "N", defaultValue = "10000", description = "How many.") int groups)
            throws IOException, InterruptedException {
        print(IdleGroups.measure(rig(heap), ranges().check("--groups", groups, 2, 100_000)));
    }

    @Command(name = "soak", description = "Heap and disk over a long time at full load.", showDefaultValues = true)
    void soak(
            @Mixin Heap heap,
            @Option(names = "--seconds", paramLabel = "S", defaultValue = "600", description = "How long.") int seconds)
            throws IOException {
        print(Soak.measure(rig(heap), ranges().seconds("--seconds", seconds, 1, DAY)));
    }

    @Command(name = "slots", description = "Heap and time to restart with a long log.", showDefaultValues = true)
    void slots(
            @Mixin Heap heap,
            @Option(names = "--slots", paramLabel = "N", defaultValue = "1000000", description = "How many in all.")
                    int slots,
            @Option(names = "--groups", paramLabel = "G", defaultValue = "1", description = "More groups fill sooner.")
                    int groups)
            throws IOException {
        print(RetainedSlots.measure(
                rig(heap),
                ranges().check("--slots", slots, 1, 100_000_000),
                ranges().check("--groups", groups, 1, 10_000)));
    }

    @Command(name = "catch-up", description = "Catching up on a large state under writes.", showDefaultValues = true)
    void catchUp(
            @Mixin Heap heap,
            @Option(names = "--state", paramLabel = "MIB", defaultValue = "2048", description = "The state's size.")
                    int mib)
            throws IOException {
        print(CatchUp.measure(rig(heap), (long) ranges().check("--state", mib, 1, 1 << 20) << 20));
    }

    @Command(
            name = "long-log",
            description = "Replay and catch-up at ten times the usual log.",
            showDefaultValues = true)
    void longLog(
            @Mixin Heap heap,
            @Option(names = "--log", paramLabel = "MIB", defaultValue = "64", description = "The shorter log's size.")
                    int mib)
            throws IOException {
        print(LongLog.measure(rig(heap), (long) ranges().check("--log", mib, 1, 1 << 16) << 20));
    }

    @Command(name = "snapshot", description = "Latency while snapshots are taken.", showDefaultValues = true)
    void snapshot(
            @Option(names = "--load", paramLabel = "RATE", defaultValue = "5000", description = "Commands a second.")
                    int load,
            @Option(names = "--seconds", paramLabel = "S", defaultValue = "30", description = "For each spell.")
                    int seconds)
            throws IOException, InterruptedException {
        LogLevel.defaultTo("warn");
        print(SnapshotLatency.measure(
                parent,
                this::tell,
                ranges().check("--load", load, 100, 1_000_000),
                ranges().seconds("--seconds", seconds, 1, 3_600)));
    }

    @Command(name = "overload", description = "Ten times the load that a slow machine bears.", showDefaultValues = true)
    void overload(
            @Option(names = "--rate", paramLabel = "N", defaultValue = "10000", description = "Applied each second.")
                    int rate,
            @Option(names = "--seconds", paramLabel = "S", defaultValue = "30", description = "How long.") int seconds)
            throws IOException, InterruptedException {
        LogLevel.defaultTo("warn");
        print(Overload.measure(
                parent,
                this::tell,
                ranges().check("--rate", rate, 1_000, 100_000),
                ranges().seconds("--seconds", seconds, 1, 3_600)));
    }

    @Command(name = "switches", description = "The pause in each switch of protocol.", showDefaultValues = true)
    void switches(
            @Option(names = "--load", paramLabel = "RATE", defaultValue = "10000", description = "Commands a second.")
                    int load)
            throws IOException {
        LogLevel.defaultTo("warn");
        print(Switches.measure(parent, this::tell, ranges().check("--load", load, 100, 1_000_000)));
    }

    private Ranges ranges() {
        return new Ranges(spec);
    }

    private Rig rig(Heap heap) {
        return new Rig(parent, ranges().check("--heap", heap.mib, 32, 1 << 20), this::tell);
    }

    private void tell(String progress) {
        spec.commandLine().getErr().println(progress);
    }

    private void print(Record figures) {
        spec.commandLine().getOut().println(json ? Figures.asJson(figures) : Figures.asText(figures));
    }
}
