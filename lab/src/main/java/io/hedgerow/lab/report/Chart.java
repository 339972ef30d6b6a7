package io.hedgerow.lab.report;

import java.util.ArrayList;
import java.util.List;

/** Series of points over two axes. A series' name chooses its {@linkplain Palette colour}. */
public final class Chart {
    enum Style {
        LINE,
        DASHED,
        DOTS
    }

    record Series(String name, String label, Style style, List<Point> points) {}

    record Marker(String label, double x) {}

    final String title;
    final Axis x;
    final Axis y;
    final List<Series> series = new ArrayList<>();
    final List<Marker> markers = new ArrayList<>();
    String endless = "never";
    String crossMeaning = "collapsed: it fell behind its load, or never answered";

    public Chart(String title, Axis x, Axis y) {
        this.title = title;
        this.x = x;
        this.y = y;
    }

    /** Joins the points in the order given. */
    public Chart line(String name, List<Point> points) {
        return line(name, name, points);
    }

    /** The same, with a longer label in the legend. */
    public Chart line(String name, String label, List<Point> points) {
        return add(name, label, Style.LINE, points);
    }

    /** A dashed line, for a prediction beside measurements. */
    public Chart dashed(String name, List<Point> points) {
        return add(name, name, Style.DASHED, points);
    }

    public Chart dots(String name, List<Point> points) {
        return add(name, name, Style.DOTS, points);
    }

    /** A labelled vertical rule, such as the moment of a failure. */
    public Chart marker(String label, double at) {
        markers.add(new Marker(label, at));
        return this;
    }

    /** What the axis calls an infinite value, and what the legend says of a cross. */
    public Chart crosses(String infinite, String meaning) {
        endless = infinite;
        crossMeaning = meaning;
        return this;
    }

    private Chart add(String name, String label, Style style, List<Point> points) {
        series.add(new Series(name, label, style, List.copyOf(points)));
        return this;
    }
}
