package io.hedgerow.peers;

import io.hedgerow.lab.load.Measurement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/** The medians over all rounds, and Hedgerow's ratio to each peer. */
final class Standings {
    static final String HEDGEROW = "hedgerow";

    private static final String ROW = "%-10s %12s %23s %10s %9s %13s %10s  %s%n";

    private final Map<Integer, Map<String, List<Measurement>>> byLevel = new LinkedHashMap<>();

    void add(String system, List<Measurement> levels) {
        for (Measurement level : levels) {
            byLevel.computeIfAbsent(level.outstanding(), outstanding -> new LinkedHashMap<>())
                    .computeIfAbsent(system, name -> new ArrayList<>())
                    .add(level);
        }
    }

    String table() {
        StringBuilder table = new StringBuilder();
        byLevel.forEach((outstanding, systems) -> {
            table.append(format("%n%,d outstanding%n", outstanding));
            table.append(format(
                    ROW, "", "commands/s", "range", "median ms", "p99 ms", "x throughput", "x median", "doubts"));
            List<Measurement> ours = Objects.requireNonNull(systems.get(HEDGEROW));
            systems.forEach((system, runs) -> table.append(row(system, runs, ours)));
        });
        return table + format("%nThe ratios are Hedgerow's figure over the peer's.%n");
    }

    /** {@code work} names what was counted. */
    String chart(String work) {
        BarChart chart = new BarChart();
        byLevel.forEach((outstanding, systems) -> {
            Map<String, Double> rates = new LinkedHashMap<>();
            systems.forEach((system, runs) -> rates.put(system, median(runs, Measurement::opsPerS)));
            int bytes = Objects.requireNonNull(systems.get(HEDGEROW)).get(0).bytes();
            chart.panel(format("%,d-byte %s a second, %,d outstanding", bytes, work, outstanding), rates);
        });
        return chart.svg();
    }

    private static String row(String system, List<Measurement> runs, List<Measurement> ours) {
        LongSummaryStatistics rates =
                runs.stream().mapToLong(Measurement::opsPerS).summaryStatistics();
        return format(
                ROW,
                system,
                format("%,.0f", median(runs, Measurement::opsPerS)),
                format("%,d to %,d", rates.getMin(), rates.getMax()),
                format("%.3f", median(runs, Measurement::p50Ms)),
                format("%.3f", median(runs, Measurement::p99Ms)),
                format("%.2f", median(ours, Measurement::opsPerS) / median(runs, Measurement::opsPerS)),
                format("%.2f", median(ours, Measurement::p50Ms) / median(runs, Measurement::p50Ms)),
                doubts(runs));
    }

    private static String doubts(List<Measurement> runs) {
        List<String> doubts = new ArrayList<>();
        if (runs.stream().anyMatch(run -> run.errors() > 0)) doubts.add("errors");
        if (!runs.stream().allMatch(Measurement::leaderKept)) doubts.add("leader changed");
        if (!runs.stream().allMatch(Measurement::allApplied)) doubts.add("not all applied");
        return String.join(", ", doubts);
    }

    private static double median(List<Measurement> runs, ToDoubleFunction<Measurement> figure) {
        double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
