package io.hedgerow.lab.experiments;

import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Chart;
import io.hedgerow.lab.report.Point;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** Observations, to be narrowed down and summed up. Over the runs, a figure is given as its median and its range. */
record Results(List<Observation> observations) {
    Results in(Sweep sweep) {
        return where(observation -> observation.sweep().equals(sweep));
    }

    Results in(String scenario) {
        return where(observation -> observation.scenario().equals(scenario));
    }

    Results of(String system) {
        return where(observation -> observation.system().equals(system));
    }

    Results at(double x) {
        return where(observation -> observation.x() == x);
    }

    Results where(Predicate<Observation> wanted) {
        return new Results(observations.stream().filter(wanted).toList());
    }

    List<Sweep> sweeps() {
        return distinct(Observation::sweep);
    }

    List<String> scenarios() {
        return distinct(Observation::scenario);
    }

    List<String> systems() {
        return distinct(Observation::system);
    }

    List<Double> xs() {
        return distinct(Observation::x).stream().sorted().toList();
    }

    boolean has(Figure figure) {
        return observations.stream()
                .anyMatch(observation -> observation.figures().containsKey(figure));
    }

    /** The median, least and greatest value. Of two middle values it takes the greater, since either may be infinite. */
    Point spread(Figure figure, double x) {
        double[] values = sorted(figure);
        if (values.length == 0) return new Point(x, Double.NaN);
        return new Point(x, values[values.length / 2], values[0], values[values.length - 1], collapsed());
    }

    /** Whether at least half of the runs did. */
    boolean collapsed() {
        double[] values = sorted(Figure.COLLAPSED);
        return values.length > 0 && values[values.length / 2] > 0;
    }

    private double[] sorted(Figure figure) {
        return observations.stream()
                .mapToDouble(observation -> observation.figures().getOrDefault(figure, Double.NaN))
                .filter(value -> !Double.isNaN(value))
                .sorted()
                .toArray();
    }

    double median(Figure figure) {
        return spread(figure, 0).y();
    }

    /** A line for each system that has the figure. */
    Chart chart(String title, Axis across, Figure figure, Function<String, Axis> scale) {
        Chart chart = new Chart(title, across, scale.apply(figure.caption()));
        for (String system : systems()) {
            Results own = of(system);
            if (!own.has(figure)) continue;
            chart.line(
                    system,
                    own.xs().stream().map(x -> own.at(x).point(figure, x)).toList());
        }
        return chart;
    }

    /** A figure for each command answered has no value where none was, and the collapse must still show. */
    private Point point(Figure figure, double x) {
        return !has(figure) && collapsed() ? new Point(x, Double.POSITIVE_INFINITY) : spread(figure, x);
    }

    /** Writes one sweep's observations, a row for each run at each point. */
    Path writeCsv(Sweep sweep, Path directory) throws IOException {
        List<Observation> rows = in(sweep).observations();
        Set<Figure> figures = EnumSet.noneOf(Figure.class);
        rows.forEach(row -> figures.addAll(row.figures().keySet()));
        Path file = directory.resolve(sweep.file());
        try (CSVPrinter out = CSVFormat.DEFAULT.print(file, StandardCharsets.UTF_8)) {
            out.printRecord(Stream.concat(
                    Stream.of("scenario", "system", sweep.variable(), "run"),
                    figures.stream().map(Figure::column)));
            for (Observation row : rows) {
                out.printRecord(Stream.concat(
                        Stream.of(row.scenario(), row.system(), Numbers.plain(row.x()), row.run()),
                        figures.stream().map(f -> Numbers.plain(row.figures().getOrDefault(f, Double.NaN)))));
            }
        }
        return file;
    }

    private <T> List<T> distinct(Function<Observation, T> part) {
        return observations.stream().map(part).distinct().toList();
    }
}
