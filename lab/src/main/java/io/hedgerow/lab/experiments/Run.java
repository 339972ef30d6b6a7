package io.hedgerow.lab.experiments;

import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.testbed.LoadHistory;
import io.hedgerow.lab.testbed.OpenLoop;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Testbed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** One playing of a {@link Trial}: its cluster, its clients, and what it has observed. */
final class Run {
    private static final int SETTLING_RATE = 200;
    private static final double KEEPING_UP = 0.9;

    private record Totals(int tick, long[] bytesSent, long fast, long slow, long steps, long rounds, long won) {}

    final Testbed bed;
    final OpenLoop clients;
    /** Counts the trial's runs from 1. */
    final int number;

    /** The same for every protocol in a run. */
    final SplittableRandom random;

    private final Trial trial;
    private final List<Observation> observations = new ArrayList<>();

    Run(Trial trial, int number, Testbed bed, Workload workload, long seed) {
        this.trial = trial;
        this.number = number;
        this.bed = bed;
        random = new SplittableRandom(seed);
        clients = new OpenLoop(bed, workload, random.nextLong());
        trial.setup().conflictShare().ifPresent(clients::conflictOn);
    }

    /** Whether the group completed nearly all that it was offered. */
    static boolean keptUp(Map<Figure, Double> figures) {
        return figures.getOrDefault(Figure.COMPLETED_PER_S, 0.0)
                        >= KEEPING_UP * figures.getOrDefault(Figure.OFFERED_PER_S, 0.0)
                && !figures.getOrDefault(Figure.MEDIAN_MS, 0.0).isInfinite();
    }

    Setup setup() {
        return trial.setup();
    }

    /** Keeps the group lightly busy, so that it can measure its links and choose its leader. */
    void settle(Duration time) {
        clients.offer(SETTLING_RATE, time);
    }

    /** Measures what happens while {@code load} runs, and then lets its commands finish. */
    Map<Figure, Double> measure(Runnable load) {
        Totals before = totals();
        load.run();
        Totals after = totals();
        clients.drain();

        Map<Figure, Double> figures = service(before.tick(), after.tick());
        figures.put(Figure.COLLAPSED, keptUp(figures) ? 0.0 : 1.0);
        LongSummaryStatistics bytes = IntStream.range(0, bed.members().size())
                .mapToLong(member -> after.bytesSent()[member] - before.bytesSent()[member])
                .summaryStatistics();
        long completed = clients.history().acknowledgements(before.tick(), after.tick());
        long fast = after.fast() - before.fast();
        long decisions = fast + after.slow() - before.slow();
        putRatio(figures, Figure.BYTES_PER_COMMAND, bytes.getSum(), completed);
        putRatio(figures, Figure.BUSIEST_SENDER_PERCENT, 100 * bytes.getMax(), bytes.getSum());
        putRatio(figures, Figure.FAST_PATH_PERCENT, 100 * fast, decisions);
        putRatio(figures, Figure.STEPS_PER_DECISION, after.steps() - before.steps(), decisions);
        putRatio(
                figures,
                Figure.ROUNDS_DECIDING_PERCENT,
                100 * (after.won() - before.won()),
                after.rounds() - before.rounds());
        if (setup().hasLeader()) {
            figures.put(Figure.LEADER_CHANGES, (double) clients.leaderChanges(before.tick(), after.tick()));
        }
        return figures;
    }

    /** What the clients saw of the commands that were due in a range of ticks. */
    Map<Figure, Double> service(int from, int to) {
        LoadHistory history = clients.history();
        Map<Figure, Double> figures = new EnumMap<>(Figure.class);
        long due = history.due(from, to);
        long answers = history.acknowledgements(from, to);
        double seconds = LoadHistory.seconds(to - from);
        figures.put(Figure.OFFERED_PER_S, due / seconds);
        figures.put(Figure.COMPLETED_PER_S, Math.min(answers, due) / seconds);
        figures.put(Figure.BACKLOG_CLEARED_PER_S, Math.max(0, answers - due) / seconds);
        putRatio(figures, Figure.COMPLETED_PERCENT, 100 * Math.min(answers, due), due);
        if (due > 0) figures.put(Figure.MEAN_MS, history.meanMillis(from, to));
        figures.put(Figure.MEDIAN_MS, history.latencyMillis(from, to, 50));
        figures.put(Figure.P99_MS, history.latencyMillis(from, to, 99));
        putRatio(figures, Figure.UNANSWERED_PERCENT, 100 * history.unanswered(from, to), due);
        return figures;
    }

    void observe(Sweep sweep, double x, Map<Figure, Double> figures) {
        observations.add(new Observation(sweep, trial.scenario(), trial.setup().label(), x, number, figures));
    }

    List<Observation> observations() {
        return observations;
    }

    private static void putRatio(Map<Figure, Double> figures, Figure figure, long part, long whole) {
        if (whole > 0) figures.put(figure, (double) part / whole);
    }

    private Totals totals() {
        return new Totals(
                clients.tick(),
                IntStream.range(0, bed.members().size())
                        .mapToLong(bed::bytesSent)
                        .toArray(),
                bed.count("quepaxa.fast_path"),
                bed.count("quepaxa.slow_path"),
                bed.count("quepaxa.step"),
                bed.count("quepaxa.leaderless_round"),
                bed.count("quepaxa.leaderless_round_decided"));
    }
}
