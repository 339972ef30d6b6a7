package io.hedgerow.lab.experiments;

import io.hedgerow.lab.report.Report;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The shapes of table that reports share. */
final class Tables {
    private Tables() {}

    /** One figure, with a row for each point of the sweep and a column for each system. */
    static void bySystem(Report report, Results results, String variable, Figure figure) {
        List<String> systems = results.systems().stream()
                .filter(system -> results.of(system).has(figure))
                .toList();
        List<List<String>> rows = results.xs().stream()
                .map(x -> row(
                        Numbers.rounded(x),
                        systems.stream()
                                .map(system -> Numbers.withRange(
                                        results.of(system).at(x).spread(figure, x)))))
                .toList();
        report.table(row(variable, systems.stream()), rows);
    }

    /** Several figures, with a row for each point of the sweep. */
    static void byFigure(Report report, Results results, String variable, Figure... figures) {
        List<List<String>> rows = results.xs().stream()
                .map(x -> row(Numbers.rounded(x), medians(results.at(x), figures)))
                .toList();
        report.table(row(variable, Stream.of(figures).map(figure -> figure.label)), rows);
    }

    /** Several figures at one point, with a row for each system. */
    static void atPoint(Report report, Results point, Figure... figures) {
        List<List<String>> rows = point.systems().stream()
                .map(system -> row(system, medians(point.of(system), figures)))
                .toList();
        report.table(row("", Stream.of(figures).map(figure -> figure.label)), rows);
    }

    /** A sentence that gives a figure for each system, such as "Lead: QuePaxa 3, Raft 4." */
    static String sentence(String lead, Results results, Function<Results, String> figure) {
        return results.systems().stream()
                .map(system -> system + " " + figure.apply(results.of(system)))
                .collect(Collectors.joining("; ", lead + ": ", "."));
    }

    static List<String> row(String first, Stream<String> rest) {
        return Stream.concat(Stream.of(first), rest).toList();
    }

    private static Stream<String> medians(Results results, Figure... figures) {
        return Stream.of(figures).map(figure -> Numbers.rounded(results.median(figure)));
    }
}
