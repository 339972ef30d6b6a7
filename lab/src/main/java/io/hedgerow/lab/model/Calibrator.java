package io.hedgerow.lab.model;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.bench.Bench;
import io.hedgerow.lab.load.Measurement;
import io.hedgerow.lab.local.Workspace;
import io.hedgerow.lab.testbed.RealTestbed;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.lab.testbed.Testbed;
import io.hedgerow.planner.Calibration;
import io.hedgerow.planner.MachineCosts;
import io.hedgerow.planner.RoundTrips;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Runs the loads of a {@link Calibration}, on replicas in this JVM. */
public final class Calibrator implements Calibration.Benchmark {
    /** Commands that stay in flight for a while cost the collector and the caches more, as they do in service. */
    private static final int APART_MS = 50;

    private static final RoundTrips SITES = Sites.evenlyApart(Calibration.REPLICAS, APART_MS);
    /** At its limit QuePaxa sometimes hedges, which the others never do, so one of each kind is measured. */
    private static final List<Protocol> PROTOCOLS = List.of(Protocol.QUEPAXA, Protocol.MULTI_PAXOS);

    private static final int WARM_UP_WINDOWS = 3;

    private final Path folder;
    private final Duration window;

    private Calibrator(Path folder, Duration window) {
        this.folder = folder;
        this.window = window;
    }

    /**
     * Measures this machine, and leaves no file behind.
     *
     * @param parent a folder on the disk that will hold the log
     * @param window how long to measure each cost
     * @param progress told of each step as it begins
     */
    public static MachineCosts measure(Path parent, Duration window, Consumer<String> progress)
            throws IOException, InterruptedException {
        try (Workspace workspace = Workspace.under(parent)) {
            Path folder = workspace.directory();
            return Calibration.measure(folder, window.dividedBy(2), new Calibrator(parent, window), progress);
        }
    }

    @Override
    public double microsWhenBusy(int commandBytes) throws IOException {
        try (Testbed bed = RealTestbed.start(Setup.of(SITES, Protocol.QUEPAXA), folder)) {
            LoadDriver driver = new LoadDriver(bed, SITES, commandBytes);
            driver.warmUp(window.multipliedBy(WARM_UP_WINDOWS), window.multipliedBy(2 * WARM_UP_WINDOWS));
            double sum = 0;
            for (Protocol protocol : PROTOCOLS) {
                driver.switchTo(protocol);
                Level busy = driver.capacity(window);
                sum += micros(busy.cores(), busy.completedPerS(), Double.isInfinite(busy.meanMs()));
            }
            return sum / PROTOCOLS.size();
        }
    }

    @Override
    public double microsSingly(int commandBytes) throws IOException, InterruptedException {
        List<Measurement> levels = new ArrayList<>();
        new Bench(Protocol.QUEPAXA, Calibration.REPLICAS, 1, List.of(1), commandBytes, window, window, defaults -> {})
                .run(folder, (level, work) -> levels.add(level));
        Measurement only = levels.get(0);
        return micros(only.cores(), (double) only.opsPerS(), only.errors() > 0);
    }

    private static double micros(double cores, double commandsPerS, boolean anyFailed) throws IOException {
        if (anyFailed || commandsPerS == 0) {
            throw new IOException("commands failed or stalled during the measurement; is the machine busy?");
        }
        return 1e6 * cores / commandsPerS;
    }
}
