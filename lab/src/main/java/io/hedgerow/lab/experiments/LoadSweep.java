package io.hedgerow.lab.experiments;

import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Report;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Raises the load on one cluster step by step until it falls behind, and shows the outcome. */
record LoadSweep(Sweep sweep, List<Integer> loads) {
    private static final Axis LOAD = Axis.log("load offered, commands/s");

    LoadSweep(String file, List<Integer> loads) {
        this(new Sweep(file, "load_per_s"), loads);
    }

    LoadSweep lightest(int count) {
        return new LoadSweep(sweep, loads.stream().limit(count).toList());
    }

    void climb(Run run, IntFunction<Map<Figure, Double>> measureAt) {
        for (int load : loads) {
            Map<Figure, Double> figures = measureAt.apply(load);
            run.observe(sweep, load, figures);
            if (!Run.keptUp(figures)) return;
        }
    }

    void present(Results scenario, Report report) {
        if (loads.size() > 1) {
            report.callout(Tables.sentence(
                    "Most commands completed",
                    scenario,
                    system -> Unit.PER_S.format(peak(system)) + (bears(system) ? " (never saturated)" : "")));
            report.chart(scenario.chart("Median latency against load", LOAD, Figure.MEDIAN_MS, Axis::log));
            report.chart(scenario.chart("Throughput against load", LOAD, Figure.COMPLETED_PERCENT, Axis::linear));
            report.paragraph(
                    "The median latency at each load. A protocol is not run past the load at which it collapsed.");
            Tables.bySystem(report, scenario, "load", Unit.PER_S, Figure.MEDIAN_MS);
        }
        double common = commonLoad(scenario);
        report.paragraph("At " + Numbers.rounded(common) + " commands a second:");
        Tables.atPoint(
                report,
                scenario.at(common),
                Figure.MEDIAN_MS,
                Figure.P99_MS,
                Figure.UNANSWERED_PERCENT,
                Figure.BUSIEST_SENDER_PERCENT,
                Figure.LEADER_CHANGES,
                Figure.FAST_PATH_PERCENT);
    }

    /** Systems compare best at a load that all of them bear. Failing that, all have met the lightest. */
    private static double commonLoad(Results scenario) {
        return scenario.xs().stream()
                .filter(load -> scenario.systems().stream()
                        .allMatch(system -> bears(scenario.of(system).at(load))))
                .reduce((lower, higher) -> higher)
                .orElse(scenario.xs().get(0));
    }

    private static boolean bears(Results point) {
        return !point.observations().isEmpty()
                && point.observations().stream().map(Observation::figures).allMatch(Run::keptUp);
    }

    /** The most completed, as a share of the nominal load, so that the luck of the arrivals cannot lift it above that. */
    static double peak(Results system) {
        return system.xs().stream()
                .mapToDouble(load -> load * system.at(load).median(Figure.COMPLETED_PERCENT) / 100)
                .max()
                .orElseThrow();
    }
}
