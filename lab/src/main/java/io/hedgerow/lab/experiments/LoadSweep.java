package io.hedgerow.lab.experiments;

import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Report;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Raises the load on one cluster step by step until it falls behind, and shows the outcome. */
record LoadSweep(Sweep sweep, List<Integer> loads) {
    private static final Axis LOAD = Axis.log("offered, commands/s");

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
            report.callout(Tables.sentence("Most commands completed a second", scenario, LoadSweep::peak));
            report.chart(scenario.chart("Median latency against load", LOAD, Figure.MEDIAN_MS, Axis::log));
            report.chart(scenario.chart("Throughput against load", LOAD, Figure.COMPLETED_PER_S, Axis::log));
        }

        // Systems compare best at a load that all of them bear.
        double common = scenario.xs().stream()
                .filter(load -> scenario.systems().stream()
                        .allMatch(system -> bears(scenario.of(system).at(load))))
                .reduce((lower, higher) -> higher)
                .orElse(scenario.xs().get(0));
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

    private static boolean bears(Results point) {
        return !point.observations().isEmpty()
                && point.observations().stream().map(Observation::figures).allMatch(Run::keptUp);
    }

    private static String peak(Results system) {
        double most = system.xs().stream()
                .mapToDouble(load -> system.at(load).median(Figure.COMPLETED_PER_S))
                .max()
                .orElseThrow();
        return Numbers.rounded(most) + (bears(system) ? " (never saturated)" : "");
    }
}
