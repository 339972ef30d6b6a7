package io.hedgerow.cli;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.bench.Bench;
import io.hedgerow.lab.load.Measurement;
import io.hedgerow.lab.local.Workspace;
import io.hedgerow.planner.Calibration;
import io.hedgerow.planner.MachineCosts;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "calibrate",
        description =
                "Measures this machine's costs and saves them for 'hedgerow plan --costs'. Run it while the machine is idle.",
        showDefaultValues = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CalibrateCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(names = "--out", paramLabel = "FILE", description = "Where to save the costs.")
    private Path file = Path.of("costs.json");

    @Option(names = "--temp-dir", paramLabel = "DIR", description = "A folder on the disk that will hold the log.")
    private Path folder = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(
            names = "--seconds",
            paramLabel = "S",
            description = "How long each of the five measurements, and each of the three warm-ups, takes.")
    private double seconds = 5;

    @Option(names = "--json", description = "Print the costs as JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException, InterruptedException {
        LogLevel.defaultTo("warn");
        Duration each = new Ranges(spec).seconds("--seconds", seconds, 0.1, 3600);
        Path destination = file.toAbsolutePath().getParent();
        if (destination == null || !Files.isWritable(destination) || Files.isDirectory(file)) {
            throw new IOException(
                    "cannot save to " + file + ": --out needs a file in a folder that exists and is writable");
        }
        MachineCosts costs;
        try (Workspace workspace = Workspace.under(folder)) {
            costs = Calibration.measure(
                    workspace.directory(),
                    each,
                    (replicas, outstanding, bytes) -> microsPerCommand(
                            new Bench(Protocol.QUEPAXA, replicas, 1, List.of(outstanding), bytes, each, each)),
                    step -> spec.commandLine().getErr().println("Measuring " + step));
        }
        costs.write(file);
        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            out.println(costs.json());
        } else {
            costs.byName().forEach((name, value) -> out.printf(Locale.ROOT, "%-20s%12.3f%n", name, value));
            out.println("The network's bandwidth is assumed, not measured. Saved: use 'hedgerow plan --costs " + file
                    + "'.");
        }
        return 0;
    }

    private double microsPerCommand(Bench bench) throws IOException, InterruptedException {
        List<Measurement> levels = new ArrayList<>();
        bench.run(folder, levels::add);
        Measurement only = levels.get(0);
        if (only.errors() > 0 || only.opsPerS() == 0) {
            throw new IOException("commands failed or stalled during the measurement; is the machine busy?");
        }
        return 1e6 * only.cores() / only.opsPerS();
    }
}
