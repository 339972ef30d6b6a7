package io.hedgerow.cli.plan;

import io.hedgerow.cli.plan.PlanSummary.Table;
import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Chart;
import io.hedgerow.lab.report.Point;
import io.hedgerow.lab.report.Report;
import io.hedgerow.planner.Design;
import io.hedgerow.planner.Forecast;
import io.hedgerow.planner.Plan;
import io.hedgerow.planner.Plan.Option;
import io.hedgerow.planner.RoundTrips;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A plan as an HTML page, with curves of latency against load. */
final class PlanReport {
    private static final int CURVE_POINTS = 32;
    private static final int MAX_LEADER_CURVES = 8;

    /** Curves end at this multiple of the latency when busy, or the climb to saturation would flatten all else. */
    private static final double MAX_CLIMB = 1.5;

    private static final double BUSY = 0.8;

    private static final double NEAR_CAPACITY = 1 - 1e-7;

    private final PlanSummary summary;
    private final Plan plan;
    private final double lowestRate;

    private PlanReport(PlanSummary summary) {
        this.summary = summary;
        plan = summary.plan();
        double leastCapacity = plan.options().stream()
                .mapToDouble(option -> option.forecast().capacityPerS())
                .min()
                .orElseThrow();
        double rate = plan.load().ratePerS();
        lowestRate = Math.pow(
                10, Math.floor(Math.log10(Math.min(leastCapacity / 100, rate > 0 ? rate / 2 : leastCapacity))));
    }

    static Report of(PlanSummary summary) {
        return new PlanReport(summary).build();
    }

    private Report build() {
        List<Option> best = plan.bestOfEachDesign();
        Report report = new Report("Deployment plan", summary.verdict()).paragraph(summary.setting());
        summary.leftOutBriefly().forEach(report::paragraph);
        PlanLocality.of(plan).ifPresent(locality -> {
            report.heading("What this layout gains, and what it risks");
            locality.paragraphs().forEach(report::paragraph);
            add(report, locality.bySite());
        });
        report.heading("Latency against load")
                .paragraph("Each curve rises to a cross at the load that saturates its cluster. Where a window or a"
                        + " budget sets that limit, and not a queue, the curve is flat until then.")
                .chart(chart(
                        "Each protocol with its best leader",
                        best,
                        forecast -> forecast.design().toString()));
        Design design = plan.recommended().forecast().design();
        if (summary.leaderMatters(design)) {
            List<Option> leaders = plan.options().stream()
                    .filter(option -> option.forecast().design() == design)
                    .limit(MAX_LEADER_CURVES)
                    .toList();
            report.chart(chart("The best leader sites for " + design, leaders, PlanSummary::name));
        }
        add(report.heading("Every option, best first"), namedRows(summary.ranking()));
        summary.notes().forEach(report::paragraph);
        for (Option option : best) {
            add(report.heading("Losing a site: " + PlanSummary.name(option.forecast())), summary.losses(option));
        }
        add(report.heading("Round trips between replicas"), roundTrips());
        List<List<String>> costs = plan.assumptions().costs().byName().entrySet().stream()
                .map(cost ->
                        List.of(cost.getKey(), PlanSummary.figure(cost.getValue(), 4) + " " + unitOf(cost.getKey())))
                .toList();
        return report.heading("Machine costs").table(List.of("Cost", "Value"), costs);
    }

    private static void add(Report report, Table table) {
        report.table(
                table.header(),
                table.rows().stream()
                        .map(row -> row.stream().map(PlanReport::unbroken).toList())
                        .toList());
    }

    private static String unbroken(String cell) {
        return cell.replaceFirst("(?<=\\d) (?=ms$)", "\u00a0");
    }

    /** Joins the rank, the protocol and the leader, so that all three stay in view on a narrow screen. */
    private static Table namedRows(Table ranking) {
        List<List<String>> rows = ranking.rows().stream()
                .map(row -> {
                    String leader = row.get(2).equals(PlanSummary.NO_LEADER) ? "" : ", " + row.get(2);
                    return afterName(row.get(0) + ". " + row.get(1) + leader, row);
                })
                .toList();
        return new Table(afterName("Protocol and leader", ranking.header()), rows);
    }

    private static List<String> afterName(String name, List<String> row) {
        return Stream.concat(Stream.of(name), row.stream().skip(3)).toList();
    }

    private static String unitOf(String cost) {
        if (cost.endsWith("_mb_per_s")) return "MB/s";
        if (cost.endsWith("_mbit_per_s")) return "Mbit/s";
        return cost.substring(cost.lastIndexOf('_') + 1).replace("us", "µs");
    }

    private Table roundTrips() {
        RoundTrips trips =
                plan.deployment().network().means().select(plan.deployment().sites());
        List<List<String>> rows = IntStream.range(0, trips.size())
                .mapToObj(from -> Stream.concat(
                                Stream.of(trips.sites().get(from)),
                                IntStream.range(0, trips.size())
                                        .mapToObj(to -> PlanSummary.figure(trips.millis(from, to), 6) + PlanSummary.MS))
                        .toList())
                .toList();
        return new Table(
                Stream.concat(Stream.of("From"), trips.sites().stream()).toList(), rows);
    }

    private Chart chart(String title, List<Option> options, Function<Forecast, String> colourName) {
        Chart chart = new Chart(title, Axis.log("commands/s"), Axis.linear("mean latency, ms"))
                .crosses("∞", "saturated: the backlog grows without end");
        List<Forecast> forecasts = options.stream().map(Option::forecast).toList();
        double ceiling = MAX_CLIMB
                * forecasts.stream()
                        .mapToDouble(forecast -> latency(forecast, BUSY * forecast.capacityPerS()))
                        .max()
                        .orElseThrow();
        for (Forecast forecast : forecasts) {
            chart.line(colourName.apply(forecast), PlanSummary.name(forecast), curve(forecast, ceiling));
        }
        return chart.marker("planned load", plan.load().ratePerS());
    }

    /** Points crowd toward the end, where the curve bends. */
    private List<Point> curve(Forecast forecast, double ceiling) {
        double span = lastRate(forecast, ceiling) / lowestRate;
        Stream<Point> borne = IntStream.rangeClosed(0, CURVE_POINTS)
                .mapToDouble(step -> lowestRate * Math.pow(span, 1 - Math.pow(1 - (double) step / CURVE_POINTS, 3)))
                .mapToObj(rate -> new Point(rate, latency(forecast, rate)));
        return Stream.concat(borne, Stream.of(new Point(forecast.capacityPerS(), Double.POSITIVE_INFINITY)))
                .toList();
    }

    private double lastRate(Forecast forecast, double ceiling) {
        double below = lowestRate;
        double above = forecast.capacityPerS();
        while (below < above * NEAR_CAPACITY) {
            double middle = (below + above) / 2;
            if (latency(forecast, middle) <= ceiling) {
                below = middle;
            } else {
                above = middle;
            }
        }
        return below;
    }

    private static double latency(Forecast forecast, double ratePerS) {
        return forecast.latencyMs(ratePerS).orElse(Double.POSITIVE_INFINITY);
    }
}
