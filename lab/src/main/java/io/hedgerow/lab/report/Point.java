package io.hedgerow.lab.report;

/**
 * A value at {@code x}, with the spread around it. An infinite {@code y} is drawn above the chart's scale, and one that
 * is not a number leaves a gap in its line.
 *
 * @param collapsed whether the system had stopped keeping up here, which a cross marks
 */
public record Point(double x, double y, double low, double high, boolean collapsed) {
    public Point(double x, double y) {
        this(x, y, y, y);
    }

    public Point(double x, double y, double low, double high) {
        this(x, y, low, high, false);
    }

    boolean endless() {
        return y == Double.POSITIVE_INFINITY;
    }
}
