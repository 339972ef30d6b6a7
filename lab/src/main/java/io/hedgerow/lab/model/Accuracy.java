package io.hedgerow.lab.model;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.experiments.Numbers;
import io.hedgerow.lab.experiments.Unit;
import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Chart;
import io.hedgerow.lab.report.Point;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.RealTestbed;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.lab.testbed.Testbed;
import io.hedgerow.planner.Assumptions;
import io.hedgerow.planner.Deployment;
import io.hedgerow.planner.Design;
import io.hedgerow.planner.Forecast;
import io.hedgerow.planner.MachineCosts;
import io.hedgerow.planner.Network;
import io.hedgerow.planner.Plan;
import io.hedgerow.planner.RoundTrips;
import io.hedgerow.planner.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Predicted and measured capacity and mean latency of each protocol, over emulated regions. */
record Accuracy(MachineCosts costs, List<Comparison> comparisons) implements Study {
    private static final List<Double> SHARES_OF_CAPACITY = List.of(0.1, 0.4, 0.7);
    private static final int CURVE_POINTS = 20;
    private static final int WARM_UP_WINDOWS = 2;

    record Cluster(int replicas, int commandBytes) {
        @Override
        public String toString() {
            return replicas + " replicas, " + commandBytes + "-byte commands";
        }
    }

    /** A measurement, and for each of its ticks the forecast for the leader that it had then. */
    record Pair(Level level, List<Forecast> forecasts) {
        Forecast forecast() {
            return Collections.max(forecasts, Comparator.comparing(each -> Collections.frequency(forecasts, each)));
        }

        double predictedMs() {
            return forecasts.stream()
                    .distinct()
                    .mapToDouble(each -> each.latencyMs(level.offeredPerS()).orElse(Double.POSITIVE_INFINITY)
                            * Collections.frequency(forecasts, each)
                            / forecasts.size())
                    .sum();
        }
    }

    record Comparison(Cluster cluster, String system, Pair full, List<Pair> loads) {
        double capacityError() {
            return percentOff(full.forecast().capacityPerS(), full.level().completedPerS());
        }

        double worstLatencyError() {
            return loads.stream()
                    .map(load -> percentOff(load.predictedMs(), load.level().meanMs()))
                    .max(Comparator.comparingDouble(Math::abs))
                    .orElseThrow();
        }
    }

    static Accuracy measure(ModelCheck check, MachineCosts costs, Consumer<String> progress) throws IOException {
        Assumptions assumed =
                Assumptions.DEFAULT.with(costs).sharing(Runtime.getRuntime().availableProcessors());
        List<Comparison> comparisons = new ArrayList<>();
        for (int replicas : check.replicas()) {
            for (int size : check.sizes()) {
                comparisons.addAll(compare(check, new Cluster(replicas, size), assumed, progress));
            }
        }
        return new Accuracy(costs, comparisons);
    }

    private static List<Comparison> compare(
            ModelCheck check, Cluster cluster, Assumptions assumed, Consumer<String> progress) throws IOException {
        RoundTrips sites =
                Sites.fiveRegions().select(Sites.fiveRegions().sites().subList(0, cluster.replicas()));
        Plan plan = Plan.of(
                Deployment.of(Network.of(sites, 0), sites.sites()),
                new Workload(0, cluster.commandBytes(), 1),
                assumed);
        Duration window = check.window();
        List<Comparison> comparisons = new ArrayList<>();
        try (Testbed bed = RealTestbed.start(Setup.of(sites, check.modelled().get(0)), check.tempParent())) {
            LoadDriver driver = new LoadDriver(bed, sites, cluster.commandBytes());
            driver.switchTo(check.modelled().get(0));
            driver.warmUp(window.multipliedBy(WARM_UP_WINDOWS), window.multipliedBy(2 * WARM_UP_WINDOWS));
            for (Protocol protocol : check.modelled()) {
                String system = Setup.of(sites, protocol).label();
                progress.accept(cluster + ": " + system);
                driver.switchTo(protocol);
                Design design = Design.valueOf(protocol.name());
                Function<Level, Pair> paired = level -> new Pair(
                        level,
                        level.leaders().stream()
                                .map(leader ->
                                        plan.forecast(design, sites.sites().get(leader)))
                                .toList());
                Level full = driver.capacity(window);
                List<Pair> loads = SHARES_OF_CAPACITY.stream()
                        .map(share -> paired.apply(driver.hold(share * full.completedPerS(), window)))
                        .toList();
                comparisons.add(new Comparison(cluster, system, paired.apply(full), loads));
            }
        }
        return comparisons;
    }

    static double percentOff(double predicted, double measured) {
        return Double.isFinite(measured) ? 100 * (predicted / measured - 1) : -100;
    }

    @Override
    public String file() {
        return "model.csv";
    }

    @Override
    public List<List<?>> rows() {
        List<List<?>> rows = new ArrayList<>();
        rows.add(List.of(
                "replicas",
                "bytes",
                "system",
                "leader",
                "figure",
                "load_per_s",
                "measured",
                "predicted",
                "error_percent"));
        for (Comparison each : comparisons) {
            Pair full = each.full();
            rows.add(row(
                    each,
                    full,
                    "capacity_per_s",
                    full.level().completedPerS(),
                    full.forecast().capacityPerS()));
            for (Pair load : each.loads())
                rows.add(row(each, load, "mean_ms", load.level().meanMs(), load.predictedMs()));
        }
        return rows;
    }

    private static List<?> row(Comparison of, Pair pair, String figure, double measured, double predicted) {
        return List.of(
                of.cluster().replicas(),
                of.cluster().commandBytes(),
                of.system(),
                pair.forecast().leader().orElse(""),
                figure,
                pair.level().offeredPerS(),
                measured,
                predicted,
                percentOff(predicted, measured));
    }

    @Override
    public String finding() {
        return "the planner is off by at most " + largest(Comparison::worstLatencyError) + " in mean latency and "
                + largest(Comparison::capacityError) + " in capacity";
    }

    @Override
    public void present(Report report) {
        report.heading("Capacity, and latency below it")
                .paragraph("The replicas take these regions in turn: "
                        + String.join(", ", Sites.fiveRegions().sites())
                        + ". Capacity is what a group completes with a backlog that never empties. Latency is then"
                        + " measured at 10%, 40% and 70% of that, and predicted for whichever member led. No conflicts are"
                        + " declared, so under EPaxos all commands conflict. The model"
                        + " knows only the round trips, the number of cores and these calibrated costs: "
                        + costs.byName().entrySet().stream()
                                .map(cost -> cost.getKey() + " " + Numbers.rounded(cost.getValue()))
                                .collect(Collectors.joining(", "))
                        + ".");
        comparisons.stream()
                .collect(Collectors.groupingBy(Comparison::cluster, LinkedHashMap::new, Collectors.toList()))
                .forEach((cluster, ofCluster) -> report.chart(chart(cluster, ofCluster))
                        .table(
                                List.of("protocol", "capacity", "predicted", "error", "worst error in latency"),
                                ofCluster.stream().map(Accuracy::summary).toList()));
    }

    private String largest(ToDoubleFunction<Comparison> error) {
        return asError(
                comparisons.stream().mapToDouble(error).map(Math::abs).max().orElseThrow());
    }

    /** The model may call a load saturated that the group bore. */
    static String asError(double percent) {
        return Double.isInfinite(percent) ? "∞" : Math.round(percent) + "%";
    }

    private static List<String> summary(Comparison each) {
        return List.of(
                each.system(),
                Unit.PER_S.format(each.full().level().completedPerS()),
                Unit.PER_S.format(each.full().forecast().capacityPerS()),
                asError(each.capacityError()),
                asError(each.worstLatencyError()));
    }

    private static Chart chart(Cluster cluster, List<Comparison> comparisons) {
        Chart chart = new Chart(cluster.toString(), Axis.linear("commands/s"), Axis.linear("mean latency, ms"));
        for (Comparison each : comparisons) {
            Forecast forecast = each.loads().get(0).forecast();
            chart.dashed(
                    each.system(),
                    IntStream.range(1, CURVE_POINTS - 1)
                            .mapToObj(step -> forecast.capacityPerS() * step / CURVE_POINTS)
                            .map(rate ->
                                    new Point(rate, forecast.latencyMs(rate).orElse(Double.NaN)))
                            .toList());
            chart.dots(
                    each.system(),
                    each.loads().stream().map(load -> load.level().point()).toList());
        }
        return chart;
    }
}
