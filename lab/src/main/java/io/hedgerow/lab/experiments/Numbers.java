package io.hedgerow.lab.experiments;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.NumberFormat;
import java.util.Locale;

/** Figures as text. */
public final class Numbers {
    private Numbers() {}

    /** For a CSV file: six digits, {@code inf} for what never came, and nothing for what does not apply. */
    public static String plain(double value) {
        if (Double.isNaN(value)) return "";
        if (Double.isInfinite(value)) return "inf";
        return new BigDecimal(value, new MathContext(6)).stripTrailingZeros().toPlainString();
    }

    /** For a reader: three digits. */
    public static String rounded(double value) {
        if (Double.isNaN(value)) return "-";
        if (Double.isInfinite(value)) return "never";
        return NumberFormat.getInstance(Locale.US).format(new BigDecimal(value, new MathContext(3)));
    }
}
