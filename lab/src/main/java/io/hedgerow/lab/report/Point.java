package io.hedgerow.lab.report;

/** A value at {@code x}, with the spread around it. A {@code y} that is not finite leaves a gap in a line. */
public record Point(double x, double y, double low, double high) {
    public Point(double x, double y) {
        this(x, y, y, y);
    }
}
