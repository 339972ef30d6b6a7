package io.hedgerow.lab.report;

import java.util.ArrayList;
import java.util.List;

/** Series of points over two axes. Within a report, series of the same name have the same colour. */
public final class Chart {
    enum Style {
        LINE,
        DASHED,
        DOTS
    }

    record Series(String name, Style style, List<Point> points) {}

    record Marker(String label, double x) {}

    final String title;
    final Axis x;
    final Axis y;
    final List<Series> series = new ArrayList<>();
    final List<Marker> markers = new ArrayList<>();

    public Chart(String title, Axis x, Axis y) {
        this.title = title;
        this.x = x;
        this.y = y;
    }

    /** Joins the points in the order given. */
    public Chart line(String name, List<Point> points) {
        return add(name, Style.LINE, points);
    }

    /** A dashed line, for what is only modelled. */
    public Chart dashed(String name, List<Point> points) {
        return add(name, Style.DASHED, points);
    }

    public Chart dots(String name, List<Point> points) {
        return add(name, Style.DOTS, points);
    }

    /** A labelled vertical rule, such as the moment of a failure. */
    public Chart marker(String label, double at) {
        markers.add(new Marker(label, at));
        return this;
    }

    private Chart add(String name, Style style, List<Point> points) {
        series.add(new Series(name, style, List.copyOf(points)));
        return this;
    }
}
