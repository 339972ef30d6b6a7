package io.hedgerow.lab.report;

import io.hedgerow.lab.report.Chart.Marker;
import io.hedgerow.lab.report.Chart.Series;
import io.hedgerow.lab.report.Chart.Style;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.DoubleStream;

/** Draws a chart as inline SVG, with its legend in HTML so that long names wrap. */
final class ChartDrawing {
    private static final int WIDTH = 860;
    private static final int HEIGHT = 380;
    private static final int LEFT = 68;
    private static final int RIGHT = WIDTH - 24;
    private static final int TOP = 22;
    private static final int BOTTOM = HEIGHT - 52;
    private static final int MAX_VISIBLE_DOTS = 24;

    private final Chart chart;
    private final Markup out;
    private final Scale x;
    private final Scale y;

    ChartDrawing(Chart chart, Markup out) {
        this.chart = chart;
        this.out = out;
        List<Point> shown = chart.series.stream()
                .flatMap(series -> series.points().stream())
                .filter(this::shows)
                .toList();
        DoubleStream across = DoubleStream.concat(
                shown.stream().mapToDouble(Point::x), chart.markers.stream().mapToDouble(Marker::x));
        x = Scale.fit(chart.x, across, LEFT, RIGHT);
        y = Scale.fit(
                chart.y, shown.stream().flatMapToDouble(p -> DoubleStream.of(p.y(), p.low(), p.high())), BOTTOM, TOP);
    }

    void draw(ToIntFunction<String> colours) {
        out.add("<figure><figcaption>%s</figcaption><ul class=\"legend\">", chart.title);
        Set<String> listed = new HashSet<>();
        for (Series series : chart.series) {
            if (!listed.add(series.name())) continue;
            out.add("<li><i class=\"%s\"></i>%s</li>", classes(series, colours), series.name());
        }
        out.add("</ul><div class=\"scroll\">");
        out.add("<svg viewBox=\"0 0 %s %s\" role=\"img\" aria-label=\"%s\">\n", WIDTH, HEIGHT, chart.title);
        drawAxes();
        chart.markers.stream().filter(marker -> chart.x.shows(marker.x())).forEach(this::drawMarker);
        for (Series series : chart.series) {
            out.add("<g class=\"series %s\">", classes(series, colours));
            if (series.style() != Style.DOTS) {
                drawLine(series);
            }
            series.points().stream().filter(this::shows).forEach(point -> drawPoint(series, point));
            out.add("</g>\n");
        }
        out.add("</svg></div></figure>\n");
    }

    private static String classes(Series series, ToIntFunction<String> colours) {
        return "c" + colours.applyAsInt(series.name()) + " "
                + series.style().name().toLowerCase(Locale.ROOT);
    }

    private boolean shows(Point point) {
        return chart.x.shows(point.x()) && chart.y.shows(point.y());
    }

    private void drawAxes() {
        for (double tick : x.ticks()) {
            out.add("<path class=\"grid\" d=\"M%s %sV%s\"/>", x.pixel(tick), TOP, BOTTOM);
            drawText("middle", x.pixel(tick), BOTTOM + 19, Scale.brief(tick));
        }
        for (double tick : y.ticks()) {
            out.add("<path class=\"grid\" d=\"M%s %sH%s\"/>", LEFT, y.pixel(tick), RIGHT);
            drawText("end", LEFT - 8, y.pixel(tick) + 4, Scale.brief(tick));
        }
        drawText("middle", (LEFT + RIGHT) / 2.0, HEIGHT - 8, caption(chart.x));
        out.add("<g transform=\"rotate(-90)\">");
        drawText("middle", -(TOP + BOTTOM) / 2.0, 14, caption(chart.y));
        out.add("</g>\n");
    }

    private static String caption(Axis axis) {
        return axis.label() + (axis.logarithmic() ? ", log scale" : "");
    }

    private void drawMarker(Marker marker) {
        out.add("<path class=\"marker\" d=\"M%s %sV%s\"/>", x.pixel(marker.x()), TOP, BOTTOM);
        drawText(x.pixel(marker.x()) > RIGHT - 60 ? "end" : "middle", x.pixel(marker.x()), TOP - 7, marker.label());
    }

    private void drawText(String anchor, double left, double top, String text) {
        out.add("<text text-anchor=\"%s\" x=\"%s\" y=\"%s\">%s</text>", anchor, left, top, text);
    }

    private void drawLine(Series series) {
        out.add("<path class=\"curve\" d=\"");
        boolean joined = false;
        for (Point point : series.points()) {
            if (shows(point)) {
                out.add("%s%s %s", joined ? "L" : "M", x.pixel(point.x()), y.pixel(point.y()));
            }
            joined = shows(point);
        }
        out.add("\"/>");
    }

    private void drawPoint(Series series, Point point) {
        double left = x.pixel(point.x());
        if (point.low() < point.high()) {
            out.add(
                    "<path class=\"spread\" d=\"M%s %sh8m-4 0V%sm-4 0h8\"/>",
                    left - 4, y.pixel(point.low()), y.pixel(point.high()));
        }
        boolean plain = series.style() == Style.DASHED
                || (series.style() == Style.LINE && series.points().size() > MAX_VISIBLE_DOTS);
        // Each series has smaller dots than the one before, which so still shows where the two coincide.
        double radius = Math.min(6, 2.6 + 0.9 * (chart.series.size() - 1 - chart.series.indexOf(series)));
        out.add(
                "<circle class=\"%s\" cx=\"%s\" cy=\"%s\" r=\"%s\">",
                plain ? "on-hover" : "dot",
                left,
                y.pixel(point.y()),
                Math.max(radius, series.style() == Style.DOTS ? 4 : 0));
        out.add("<title>%s: %s at %s</title></circle>", series.name(), Scale.brief(point.y()), Scale.brief(point.x()));
    }
}
