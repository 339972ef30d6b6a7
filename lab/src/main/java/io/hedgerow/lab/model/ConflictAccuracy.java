package io.hedgerow.lab.model;

import io.hedgerow.api.Protocol;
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
import io.hedgerow.planner.MachineCosts;
import io.hedgerow.planner.Network;
import io.hedgerow.planner.Plan;
import io.hedgerow.planner.RoundTrips;
import io.hedgerow.planner.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/** Predicted and measured mean latency of EPaxos over five regions, as more of a light load conflicts. */
record ConflictAccuracy(List<Comparison> comparisons) implements Study {
    private static final List<Integer> PERCENTS = List.of(0, 2, 25, 100);
    private static final int RATE = 200;
    private static final int WINDOWS = 3;

    record Comparison(int percent, double measuredMs, double predictedMs) {
        double error() {
            return Accuracy.percentOff(predictedMs, measuredMs);
        }
    }

    static ConflictAccuracy measure(ModelCheck check, MachineCosts costs, Consumer<String> progress)
            throws IOException {
        RoundTrips sites = Sites.fiveRegions();
        Deployment deployment = Deployment.of(Network.of(sites, 0), sites.sites());
        Assumptions assumed =
                Assumptions.DEFAULT.with(costs).sharing(Runtime.getRuntime().availableProcessors());
        int bytes = check.sizes().get(0);
        List<Comparison> comparisons = new ArrayList<>();
        try (Testbed bed = RealTestbed.start(Setup.of(sites, Protocol.EPAXOS).withConflicts(0), check.tempParent())) {
            LoadDriver driver = new LoadDriver(bed, sites, bytes);
            driver.switchTo(Protocol.EPAXOS);
            // The members learn how far apart they are.
            driver.hold(RATE, check.window());
            for (int percent : PERCENTS) {
                progress.accept("EPaxos with " + percent + "% of commands in conflict");
                driver.conflictOn(percent / 100.0);
                Level level = driver.hold(RATE, check.window().multipliedBy(WINDOWS));
                double predicted = Plan.of(deployment, new Workload(RATE, bytes, percent / 100.0), assumed)
                        .forecast(Design.EPAXOS, "")
                        .latencyMs(RATE)
                        .orElse(Double.POSITIVE_INFINITY);
                comparisons.add(new Comparison(percent, level.meanMs(), predicted));
            }
        }
        return new ConflictAccuracy(comparisons);
    }

    @Override
    public String file() {
        return "model-conflicts.csv";
    }

    @Override
    public List<List<?>> rows() {
        List<List<?>> rows = new ArrayList<>();
        rows.add(List.of("conflict_percent", "measured_ms", "predicted_ms", "error_percent"));
        comparisons.forEach(
                each -> rows.add(List.of(each.percent(), each.measuredMs(), each.predictedMs(), each.error())));
        return rows;
    }

    @Override
    public String finding() {
        double worst = comparisons.stream()
                .mapToDouble(each -> Math.abs(each.error()))
                .max()
                .orElseThrow();
        return "EPaxos's latency under conflicts is off by at most " + Accuracy.asError(worst);
    }

    @Override
    public void present(Report report) {
        Chart chart = new Chart("EPaxos", Axis.linear("commands on one key, %"), Axis.linear("mean latency, ms"))
                .dashed("EPaxos", points(Comparison::predictedMs))
                .dots("EPaxos", points(Comparison::measuredMs));
        List<List<String>> rows = comparisons.stream()
                .map(each -> List.of(
                        Unit.PERCENT.format(each.percent()),
                        Unit.MS.format(each.measuredMs()),
                        Unit.MS.format(each.predictedMs()),
                        Accuracy.asError(each.error())))
                .toList();
        report.heading("EPaxos and conflicts")
                .paragraph("Five replicas, one in each region, take " + RATE + " commands a second. The state machine"
                        + " declares each write's key, and a share of the commands write one and the same.")
                .chart(chart)
                .table(List.of("on one key", "mean latency", "predicted", "error"), rows);
    }

    private List<Point> points(ToDoubleFunction<Comparison> figure) {
        return comparisons.stream()
                .map(each -> new Point(each.percent(), figure.applyAsDouble(each)))
                .toList();
    }
}
