package io.hedgerow.lab.experiments;

import io.hedgerow.lab.report.Point;
import io.hedgerow.lab.report.Report;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The shapes of table that reports share. */
final class Tables {
    private Tables() {}

    /** One figure, with a row for each point of the sweep and a column for each system. */
    static void bySystem(Report report, Results results, String variable, Unit unit, Figure figure) {
        List<String> systems = results.systems().stream()
                .filter(system -> results.of(system).has(figure))
                .toList();
        List<List<String>> rows = results.xs().stream()
                .map(x -> row(
                        unit.format(x),
                        systems.stream().map(system -> cell(results.of(system).at(x), figure))))
                .toList();
        report.table(row(variable, systems.stream()), rows);
    }

    /** The figure over the runs, and whether they collapsed. */
    static String cell(Results point, Figure figure) {
        if (point.observations().isEmpty()) return "not run";
        Point spread = point.spread(figure, 0);
        return figure.unit.withRange(spread) + (spread.collapsed() && Double.isFinite(spread.y()) ? ", collapsed" : "");
    }

    /** Several figures, with a row for each point of the sweep. */
    static void byFigure(Report report, Results results, String variable, Unit unit, Figure... figures) {
        List<List<String>> rows = results.xs().stream()
                .map(x -> row(unit.format(x), medians(results.at(x), figures)))
                .toList();
        report.table(row(variable, Stream.of(figures).map(figure -> figure.label)), rows);
    }

    /** Several figures at one point, with a row for each system. */
    static void atPoint(Report report, Results point, Figure... figures) {
        List<List<String>> rows = point.systems().stream()
                .map(system -> row(
                        system + (point.of(system).collapsed() ? ", collapsed" : ""),
                        medians(point.of(system), figures)))
                .toList();
        report.table(row("protocol", Stream.of(figures).map(figure -> figure.label)), rows);
    }

    /** A clause for each scenario, such as "on a LAN, Raft wins; across regions, QuePaxa wins". */
    static String byScenario(Results results, String lead, Function<Results, Standings> standings) {
        return results.scenarios().stream()
                .map(scenario -> lead + Character.toLowerCase(scenario.charAt(0)) + scenario.substring(1) + ", "
                        + standings.apply(results.in(scenario)).verdict())
                .collect(Collectors.joining("; "));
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
        return Stream.of(figures).map(figure -> figure.unit.format(results.median(figure)));
    }
}
