package io.hedgerow.cli.plan;

import io.hedgerow.cli.plan.PlanSummary.Table;
import io.hedgerow.lab.report.Report;
import io.hedgerow.planner.Plan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;

/** A plan for a terminal. */
final class PlanText {
    private static final int WIDTH = 100;

    private PlanText() {}

    /**
     * The ranking, and what the best option loses with each site.
     *
     * @param files the reports that were written
     */
    static String of(PlanSummary summary, List<Path> files) {
        Plan.Option best = summary.plan().recommended();
        List<String> parts = new ArrayList<>();
        parts.add(wrapped(
                Stream.concat(Stream.of(summary.verdict(), summary.setting()), summary.leftOutBriefly().stream())
                        .toList()));
        parts.add(aligned(summary.ranking()));
        PlanLocality.of(summary.plan()).ifPresent(locality -> {
            parts.add(wrapped(locality.paragraphs()));
            parts.add(aligned(locality.bySite()));
        });
        parts.add("Losing a site, with " + PlanSummary.name(best.forecast()) + ":\n" + aligned(summary.losses(best)));
        parts.add(wrapped(summary.notes()));
        files.forEach(file -> parts.add("Wrote " + file));
        return String.join("\n\n", parts);
    }

    private static String wrapped(List<String> paragraphs) {
        return paragraphs.stream()
                .map(text -> WordUtils.wrap(text, WIDTH, "\n", false))
                .collect(Collectors.joining("\n"));
    }

    private static String aligned(Table table) {
        List<List<String>> rows =
                Stream.concat(Stream.of(table.header()), table.rows().stream()).toList();
        String format = IntStream.range(0, table.header().size())
                .mapToObj(column -> (Report.holdsFigures(table.rows(), column) ? "%" : "%-")
                        + rows.stream()
                                .mapToInt(row -> row.get(column).length())
                                .max()
                                .orElseThrow() + "s")
                .collect(Collectors.joining("  "));
        return rows.stream()
                .map(row -> format.formatted(row.toArray()).stripTrailing())
                .collect(Collectors.joining("\n"));
    }
}
