package io.hedgerow.lab.experiments;

import io.hedgerow.lab.report.Point;

/** What a figure counts. */
public enum Unit {
    PER_S("commands/s", "/s"),
    MS("ms", "\u00a0ms"),
    SECONDS("s", "\u00a0s"),
    PERCENT("%", "%"),
    BYTES("bytes", "\u00a0bytes"),
    REPLICAS("replicas", "\u00a0replicas"),
    NONE("", "");

    private final String onAxis;
    private final String suffix;

    Unit(String onAxis, String suffix) {
        this.onAxis = onAxis;
        this.suffix = suffix;
    }

    /** For a reader: three digits, and the unit. */
    public String format(double value) {
        return Numbers.rounded(value) + (Double.isFinite(value) ? suffix : "");
    }

    /** The median, and the range of the runs if that shows in three digits. */
    String withRange(Point spread) {
        String low = Numbers.rounded(spread.low());
        String high = Numbers.rounded(spread.high());
        return format(spread.y()) + (low.equals(high) ? "" : " (" + low + "\u00a0to\u00a0" + high + ")");
    }

    String caption(String label) {
        return this == NONE ? label : label + ", " + onAxis;
    }
}
