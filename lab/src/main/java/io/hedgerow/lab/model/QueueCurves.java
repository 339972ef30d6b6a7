package io.hedgerow.lab.model;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.experiments.Numbers;
import io.hedgerow.lab.load.KeyValueMachine;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Chart;
import io.hedgerow.lab.report.Point;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.RealTestbed;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.lab.testbed.Testbed;
import io.hedgerow.planner.Assumptions;
import io.hedgerow.planner.QueueModel;
import io.hedgerow.planner.RoundTrips;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The four queue models beside Multi-Paxos on a LAN, with batching off so that it serves one command at a time.
 *
 * @param levels in rising order of load
 */
record QueueCurves(double capacityPerS, List<Level> levels) implements Study {
    private static final int REPLICAS = 3;
    private static final List<Double> SHARES_OF_CAPACITY = List.of(0.05, 0.2, 0.4, 0.6, 0.8, 0.9);
    private static final List<QueueModel> MODELS =
            List.of(QueueModel.MM1, QueueModel.MD1, QueueModel.mg1(0.25), QueueModel.gg1(4, 0.25));
    private static final int CURVE_POINTS = 50;

    static QueueCurves measure(Path tempParent, Duration window, Consumer<String> progress) throws IOException {
        progress.accept("Multi-Paxos on a LAN, with no batching");
        RoundTrips lan = Sites.lan(REPLICAS);
        try (Testbed bed = RealTestbed.start(
                Setup.of(lan, Protocol.MULTI_PAXOS),
                tempParent,
                KeyValueMachine::new,
                builder -> builder.batchLimits(1, Assumptions.LIBRARY_BATCH_BYTES))) {
            LoadDriver driver = new LoadDriver(bed, lan, Workload.DEFAULT_BYTES);
            driver.warmUp(window, window);
            double capacity = driver.capacity(window).completedPerS();
            return new QueueCurves(
                    capacity,
                    SHARES_OF_CAPACITY.stream()
                            .map(share -> driver.hold(share * capacity, window.dividedBy(2)))
                            .toList());
        }
    }

    /** The latency at the lightest load, and what the model's wait grows by from there. */
    private double predictedMs(QueueModel model, double ratePerS) {
        Level lightest = levels.get(0);
        double service = 1 / capacityPerS;
        return lightest.meanMs()
                + 1e3 * (model.meanWait(ratePerS, service) - model.meanWait(lightest.offeredPerS(), service));
    }

    @Override
    public String file() {
        return "model-queues.csv";
    }

    @Override
    public List<List<?>> rows() {
        List<List<?>> rows = new ArrayList<>();
        rows.add(Stream.concat(
                        Stream.of("load_per_s", "measured_ms"), MODELS.stream().map(QueueModel::name))
                .toList());
        for (Level level : levels) {
            rows.add(Stream.concat(
                            Stream.of(level.offeredPerS(), level.meanMs()),
                            MODELS.stream().map(model -> predictedMs(model, level.offeredPerS())))
                    .toList());
        }
        return rows;
    }

    @Override
    public String finding() {
        QueueModel closest = Collections.min(MODELS, Comparator.comparingDouble(this::worstError));
        return "on a LAN the closest queue model is " + closest.name() + ", off by at most "
                + Accuracy.asError(worstError(closest));
    }

    private double worstError(QueueModel model) {
        return levels.stream()
                .mapToDouble(
                        level -> Math.abs(Accuracy.percentOff(predictedMs(model, level.offeredPerS()), level.meanMs())))
                .max()
                .orElseThrow();
    }

    @Override
    public void present(Report report) {
        Chart chart = new Chart("Multi-Paxos on a LAN", Axis.linear("commands/s"), Axis.linear("mean latency, ms"));
        for (QueueModel model : MODELS) {
            chart.dashed(
                    model.name(),
                    IntStream.range(1, CURVE_POINTS - 1)
                            .mapToObj(step -> capacityPerS * step / CURVE_POINTS)
                            .map(rate -> new Point(rate, predictedMs(model, rate)))
                            .toList());
        }
        report.heading("Four queue models")
                .paragraph(REPLICAS + " replicas put each command in a slot of its own, and completed at most "
                        + Numbers.rounded(capacityPerS) + " a second. Every curve is fitted to that capacity and to the"
                        + " lightest load, so only the shape between them is a prediction. One sync and one write still"
                        + " serve many slots, and that batching is what a single queue leaves out.")
                .chart(chart.dots("measured", levels.stream().map(Level::point).toList()));
    }
}
