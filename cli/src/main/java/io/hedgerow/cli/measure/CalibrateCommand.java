package io.hedgerow.cli.measure;

import io.hedgerow.cli.common.LogLevel;
import io.hedgerow.lab.model.Calibrator;
import io.hedgerow.planner.MachineCosts;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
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
public final class CalibrateCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(names = "--out", paramLabel = "FILE", description = "Where to save the costs.")
    private Path file = Path.of("costs.json");

    @Option(names = "--temp-dir", paramLabel = "DIR", description = "A folder on the disk that will hold the log.")
    private Path folder = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(
            names = "--seconds",
            paramLabel = "S",
            description = "How long to measure each cost. With warm-ups, the whole takes about 20 times as long.")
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
        MachineCosts costs = Calibrator.measure(
                folder, each, step -> spec.commandLine().getErr().println("Measuring " + step));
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
}
