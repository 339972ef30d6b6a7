package io.hedgerow.lab.report;

import io.hedgerow.lab.report.Chart.Marker;
import io.hedgerow.lab.report.Chart.Series;
import io.hedgerow.lab.report.Chart.Style;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.DoubleStream;

/**
 * Draws a chart as inline SVG. Places are percentages of the plot, so it fits any width while its text and dots keep
 * their size. The legend and the axes' captions are HTML, so that they wrap.
 */
final class ChartDrawing {
    /** Infinite values sit at the top, and the scale ends this far below them. */
    private static final double ENDLESS_BAND = 10;

    private static final double SAME_PLACE = 0.5;
    private static final double MOSTLY = 0.7;
    private static final int MAX_VISIBLE_DOTS = 24;
    private static final int MAX_NARROW_TICKS = 6;

    private final Chart chart;
    private final Markup out;
    private final Palette palette = new Palette();
    private final List<Point> shown;
    private final boolean anyEndless;
    private final Scale x;
    private final Scale y;

    ChartDrawing(Chart chart, Markup out) {
        this.chart = chart;
        this.out = out;
        shown = chart.series.stream()
                .flatMap(series -> series.points().stream())
                .filter(this::shows)
                .toList();
        anyEndless = shown.stream().anyMatch(Point::endless);
        DoubleStream across = DoubleStream.concat(
                shown.stream().mapToDouble(Point::x), chart.markers.stream().mapToDouble(Marker::x));
        DoubleStream up =
                shown.stream().flatMapToDouble(point -> DoubleStream.of(point.y(), point.low(), point.high()));
        x = Scale.fit(chart.x, across, 0, 100);
        y = Scale.fit(chart.y, up, 100, anyEndless ? ENDLESS_BAND : 0);
    }

    void draw() {
        out.add("<figure><figcaption>%s</figcaption>", chart.title);
        drawLegend();
        out.add("<p class=\"axis\">↑ %s</p><div class=\"plot\">", caption(chart.y));
        out.add("<svg role=\"img\" aria-label=\"%s\">\n", chart.title);
        drawAxes();
        chart.markers.stream().filter(marker -> chart.x.shows(marker.x())).forEach(this::drawMarker);
        for (Series series : chart.series) {
            out.add("<g class=\"series %s\">", classes(series));
            if (series.style() != Style.DOTS) drawLine(series);
            series.points().stream().filter(this::shows).forEach(point -> drawPoint(series, point));
            out.add("</g>\n");
        }
        out.add("</svg></div><p class=\"axis across\">%s →</p></figure>\n", caption(chart.x));
    }

    private void drawLegend() {
        out.add("<ul class=\"legend\">");
        Set<String> listed = new HashSet<>();
        for (Series series : chart.series) {
            if (listed.add(series.name())) out.add("<li><i class=\"%s\"></i>%s</li>", classes(series), series.label());
        }
        if (shown.stream().anyMatch(ChartDrawing::crossed)) out.add("<li><b>×</b>%s</li>", chart.crossMeaning);
        out.add("</ul>");
    }

    private String classes(Series series) {
        return palette.classOf(series.name()) + " " + series.style().name().toLowerCase(Locale.ROOT);
    }

    private boolean shows(Point point) {
        return chart.x.shows(point.x()) && !Double.isNaN(point.y());
    }

    private static boolean crossed(Point point) {
        return point.collapsed() || point.endless();
    }

    private double top(double value) {
        return value == Double.POSITIVE_INFINITY ? 0 : y.place(value);
    }

    private void drawAxes() {
        List<Double> ticks = x.ticks();
        for (int i = 0; i < ticks.size(); i++) {
            double left = x.place(ticks.get(i));
            drawRule("grid", left, 0, left, 100);
            out.add(
                    "<text class=\"%s\" text-anchor=\"middle\" x=\"%s%%\" y=\"100%%\" dy=\"19\">%s</text>",
                    ticks.size() > MAX_NARROW_TICKS && i % 2 == 1 ? "minor" : "major", left, Scale.brief(ticks.get(i)));
        }
        y.ticks().forEach(tick -> drawLevel(tick, Scale.brief(tick)));
        if (anyEndless) drawLevel(Double.POSITIVE_INFINITY, chart.endless);
    }

    private void drawLevel(double value, String label) {
        drawRule("grid", 0, top(value), 100, top(value));
        out.add("<text text-anchor=\"end\" x=\"-8\" y=\"%s%%\" dy=\"4\">%s</text>", top(value), label);
    }

    private void drawRule(String kind, double x1, double y1, double x2, double y2) {
        out.add("<line class=\"%s\" x1=\"%s%%\" y1=\"%s%%\" x2=\"%s%%\" y2=\"%s%%\"/>", kind, x1, y1, x2, y2);
    }

    private static String caption(Axis axis) {
        return axis.label() + (axis.logarithmic() ? ", log scale" : "");
    }

    private void drawMarker(Marker marker) {
        double left = x.place(marker.x());
        drawRule("marker", left, 0, left, 100);
        String anchor = left > 75 ? "end" : left < 25 ? "start" : "middle";
        out.add("<text text-anchor=\"%s\" x=\"%s%%\" y=\"-9\">%s</text>", anchor, left, marker.label());
    }

    private void drawLine(Series series) {
        out.add("<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\">");
        out.add("<path class=\"%s\" d=\"", coversAnother(series) ? "curve covering" : "curve");
        boolean joined = false;
        for (Point point : series.points()) {
            if (shows(point)) out.add("%s%s %s", joined ? "L" : "M", x.place(point.x()), top(point.y()));
            joined = shows(point);
        }
        out.add("\"/></svg>");
    }

    /** Such a line gets gaps, through which the other shows. */
    private boolean coversAnother(Series series) {
        return chart.series.stream()
                .takeWhile(earlier -> !earlier.equals(series))
                .anyMatch(earlier -> pointsInCommon(series, earlier)
                        > MOSTLY * series.points().size());
    }

    private long pointsInCommon(Series one, Series other) {
        return one.points().stream()
                .filter(point -> other.points().stream().anyMatch(near -> distance(point, near) < SAME_PLACE))
                .count();
    }

    private double distance(Point one, Point other) {
        return Math.hypot(x.place(one.x()) - x.place(other.x()), top(one.y()) - top(other.y()));
    }

    /** Each series has smaller dots than the one before, which so still shows where the two coincide. */
    private int drawnOver(Series series) {
        return chart.series.size() - 1 - chart.series.indexOf(series);
    }

    private void drawPoint(Series series, Point point) {
        double left = x.place(point.x());
        if (point.low() < point.high()) drawRule("spread", left, top(point.low()), left, top(point.high()));
        String hint = series.label() + ": " + (point.endless() ? chart.endless : Scale.brief(point.y())) + " at "
                + Scale.brief(point.x()) + (point.collapsed() ? ", collapsed" : "");
        double radius = Math.min(5.5, (series.style() == Style.DOTS ? 4 : 2.5) + 0.6 * drawnOver(series));
        if (crossed(point)) {
            double arm = radius + 2;
            out.add("<svg x=\"%s%%\" y=\"%s%%\">", left, top(point.y()));
            out.add("<path class=\"cross\" d=\"M-%1$s -%1$sL%1$s %1$sM-%1$s %1$sL%1$s -%1$s\">", arm);
            out.add("<title>%s</title></path></svg>", hint);
            return;
        }
        boolean plain = series.style() == Style.DASHED
                || (series.style() == Style.LINE && series.points().size() > MAX_VISIBLE_DOTS);
        out.add(
                "<circle class=\"%s\" cx=\"%s%%\" cy=\"%s%%\" r=\"%s\"><title>%s</title></circle>",
                plain ? "on-hover" : "dot", left, top(point.y()), radius, hint);
    }
}
