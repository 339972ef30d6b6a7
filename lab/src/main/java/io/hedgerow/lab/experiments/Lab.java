package io.hedgerow.lab.experiments;

import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.local.OutputFolder;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.RealTestbed;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.SimulatedTestbed;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.lab.testbed.Testbed;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The experiments. Each writes its data as CSV and one self-contained HTML report. */
public enum Lab {
    THROUGHPUT(Throughput::new),
    SCALE(Scale::new),
    ATTACK(Attack::new),
    HEDGING(Hedging::new),
    RECOVERY(Recovery::new),
    TUNING(LeaderTuning::new),
    CONFLICTS(ConflictSweep::new),
    LOCALITY(Locality::new);

    /** Told as trials end, one call at a time. */
    @FunctionalInterface
    public interface Progress {
        void reached(int done, int total);
    }

    private static final int COMPILER_WARMUP_RATE = 50_000;
    private static final Duration COMPILER_WARMUP = Duration.ofSeconds(5);

    @SuppressWarnings("ImmutableEnumChecker") // a constructor reference
    private final Function<LabOptions, Experiment> design;

    Lab(Function<LabOptions, Experiment> design) {
        this.design = design;
    }

    /**
     * Runs the experiment, and returns the files that it wrote, the report last.
     *
     * @throws IllegalArgumentException before anything runs, if the options do not suit the experiment
     */
    public List<Path> run(LabOptions options, Path out, Progress progress) throws IOException, InterruptedException {
        Experiment experiment = design.apply(options);
        if (options.wan().isPresent() && experiment.wan().isEmpty()) {
            throw new IllegalArgumentException(this + " runs on a LAN, and has no use for a round-trip matrix");
        }
        List<Trial> trials = options.chosenOf(experiment.trials());
        OutputFolder.prepare(out);
        if (options.real()) warmUpCompiler(options);
        Results results = playAll(trials, options, progress);

        List<Path> files = new ArrayList<>();
        for (Sweep sweep : results.sweeps()) files.add(results.writeCsv(sweep, out));
        MethodSection method = new MethodSection(options);
        Report report = new Report(experiment.title(), method.source() + ": " + experiment.finding(results) + ".")
                .paragraph(method.summary())
                .paragraph(experiment.procedure());
        options.protocols().stream()
                .distinct()
                .flatMap(protocol -> experiment.caveat(protocol).stream())
                .forEach(report::paragraph);
        experiment.present(results, report);
        method.describe(experiment.wan(), trials, report);
        report.paragraph("Every run's figures are in "
                + results.sweeps().stream().map(Sweep::file).collect(Collectors.joining(" and ")) + ".");
        files.add(report.write(out.resolve(this + ".html")));
        return files;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Without this, whichever protocol came first would be measured in the interpreter. */
    private static void warmUpCompiler(LabOptions options) throws IOException {
        for (Setup setup : options.setups(Sites.lan(LabOptions.MIN_SITES))) {
            play(
                    new Trial("warm-up", setup, run -> run.clients.offer(COMPILER_WARMUP_RATE, COMPILER_WARMUP)),
                    1,
                    options);
        }
    }

    private static Results playAll(List<Trial> trials, LabOptions options, Progress progress)
            throws IOException, InterruptedException {
        int total = trials.size() * options.runs();
        ExecutorService players = Executors.newFixedThreadPool(options.real() ? 1 : simulationsAtOnce());
        try {
            List<Future<List<Observation>>> plays = new ArrayList<>();
            for (int number = 1; number <= options.runs(); number++) {
                int run = number;
                for (Trial trial : trials) plays.add(players.submit(() -> play(trial, run, options)));
            }
            List<Observation> observations = new ArrayList<>();
            for (int done = 0; done < total; done++) {
                progress.reached(done, total);
                observations.addAll(outcome(plays.get(done), trials.get(done % trials.size())));
            }
            progress.reached(total, total);
            return new Results(observations);
        } finally {
            players.shutdownNow();
        }
    }

    private static List<Observation> outcome(Future<List<Observation>> play, Trial trial)
            throws IOException, InterruptedException {
        try {
            return play.get();
        } catch (ExecutionException e) {
            throw new IOException(trial.setup().label() + ", " + trial.scenario() + ": " + e.getCause(), e.getCause());
        }
    }

    /** A saturated simulated cluster holds its backlog and its files in the heap. */
    private static int simulationsAtOnce() {
        Runtime jvm = Runtime.getRuntime();
        return (int) Math.max(1, Math.min(jvm.availableProcessors(), jvm.maxMemory() >> 30));
    }

    private static List<Observation> play(Trial trial, int number, LabOptions options) throws IOException {
        long seed = options.seed() + number - 1;
        try (Testbed bed = options.real()
                ? RealTestbed.start(trial.setup(), options.tempParent())
                : new SimulatedTestbed(trial.setup(), seed)) {
            Run run = new Run(trial, number, bed, new Workload(options.commandBytes()), seed);
            if (options.bundles())
                run.clients.bundleAbove(Pace.submissionRate(trial.setup().sites()));
            trial.script().accept(run);
            return run.observations();
        }
    }
}
