package io.hedgerow.cli.measure;

import io.hedgerow.cli.common.LogLevel;
import io.hedgerow.lab.experiments.Lab;
import io.hedgerow.lab.experiments.LabOptions;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.planner.LatencyTable;
import io.hedgerow.planner.RoundTrips;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags that all experiments share. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class LabFlags {
    private static final int PROGRESS_LINES = 10;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Mixin
    private ReportFlags output = new ReportFlags();

    @Option(names = "--real", description = "Use real sockets, disks and time in place of the simulator.")
    private boolean real;

    @Option(names = "--exact", description = "Simulate every command singly at high loads too, which takes longer.")
    private boolean exact;

    @Option(
            names = "--rtt",
            paramLabel = "FILE",
            showDefaultValue = Visibility.NEVER,
            description = "A CSV or Markdown table of round trips in ms, in place of the five built-in regions.")
    private @Nullable Path matrix;

    @Option(
            names = "--sites",
            paramLabel = "SITE",
            split = ",",
            showDefaultValue = Visibility.NEVER,
            description = "The 3 to 13 sites to use, one replica each; by default, all that the table measures.")
    private List<String> sites = new ArrayList<>();

    @Option(
            names = "--load",
            paramLabel = "RATE",
            split = ",",
            showDefaultValue = Visibility.NEVER,
            description = "Commands a second, in place of the experiment's own; a list where the load is swept.")
    private List<Integer> loads = new ArrayList<>();

    @Option(
            names = "--seconds",
            paramLabel = "S",
            showDefaultValue = Visibility.NEVER,
            description = "How long to measure each point, in place of the experiment's own time.")
    private @Nullable Double seconds;

    @Option(
            names = "--scenario",
            paramLabel = "WORDS",
            showDefaultValue = Visibility.NEVER,
            description = "Run only the scenario of this name, or those whose names contain it.")
    private String scenario = "";

    @Option(names = "--size", paramLabel = "BYTES", description = "A command's size.")
    private int size = Workload.DEFAULT_BYTES;

    @Option(names = "--runs", paramLabel = "N", description = "How often to repeat everything.")
    private int runs = 3;

    @Option(names = "--seed", paramLabel = "S", description = "The first run's seed.")
    private long seed = 1;

    void run(Lab experiment) throws IOException, InterruptedException {
        LogLevel.defaultTo("error");
        long start = System.nanoTime();
        List<Path> files;
        try {
            files = experiment.run(options(), output.out, (done, total) -> show(experiment, done, total, start));
        } catch (IllegalArgumentException wrong) {
            throw new ParameterException(spec.commandLine(), wrong.getMessage(), wrong);
        }
        output.list(files);
    }

    private LabOptions options() throws IOException {
        Ranges ranges = new Ranges(spec);
        loads.forEach(load -> ranges.check("--load", load, 100, 5_000_000));
        return new LabOptions(
                real,
                exact,
                wan(),
                output.protocols,
                loads,
                scenario,
                Optional.ofNullable(seconds).map(given -> ranges.seconds("--seconds", given, 0.1, 3_600)),
                ranges.check("--size", size, Workload.HEADER_BYTES, ReportFlags.MAX_COMMAND_BYTES),
                ranges.check("--runs", runs, 1, 100),
                seed,
                output.parent);
    }

    private Optional<RoundTrips> wan() throws IOException {
        if (matrix == null) {
            if (!sites.isEmpty()) throw new IllegalArgumentException("--sites needs a matrix from --rtt");
            return Optional.empty();
        }
        LatencyTable table = LatencyTable.read(matrix);
        if (!sites.isEmpty()) return Optional.of(table.trips().select(sites).complete());
        LatencyTable.Selection measured = table.withoutGaps(table.listed());
        if (measured.sites().size() > LabOptions.MAX_SITES) {
            throw new IllegalArgumentException(matrix + " has "
                    + measured.sites().size() + " sites: choose at most " + LabOptions.MAX_SITES + " with --sites");
        }
        measured.leftOut().forEach(spec.commandLine().getErr()::println);
        return Optional.of(table.trips().select(measured.sites()));
    }

    private void show(Lab experiment, int done, int total, long start) {
        boolean due = real || done == 0 || done * PROGRESS_LINES / total > (done - 1) * PROGRESS_LINES / total;
        if (!due) return;
        long elapsed = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
        String left = done == 0 || done == total ? "" : ", about " + elapsed * (total - done) / done + " s left";
        spec.commandLine()
                .getErr()
                .printf(
                        "%s (%s): %d of %d trials in %d s%s%n",
                        experiment, real ? "real" : "simulated", done, total, elapsed, left);
    }
}
