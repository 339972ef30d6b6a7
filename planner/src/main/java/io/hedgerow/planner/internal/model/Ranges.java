package io.hedgerow.planner.internal.model;

import java.math.BigDecimal;

/** Checks the model's inputs. */
public final class Ranges {
    private Ranges() {}

    /** Returns the value, or throws an {@link IllegalArgumentException} that names it and its bounds. */
    public static double require(String name, double value, double min, double max) {
        if (value >= min && value <= max) {
            return value;
        }
        String bounds = max == Double.MAX_VALUE ? "at least " + plain(min) : "from " + plain(min) + " to " + plain(max);
        throw new IllegalArgumentException(name + " must be " + bounds + ", not " + plain(value));
    }

    private static String plain(double value) {
        return Math.abs(value) < 1e15
                ? BigDecimal.valueOf(value).stripTrailingZeros().toPlainString()
                : String.valueOf(value);
    }
}
