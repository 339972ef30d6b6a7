package io.hedgerow.sim.internal.kit;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;

/** Bytes as strings of one character each, which are easy to compare, and their display in messages. */
public final class Text {
    private static final int SHOWN = 120;
    private static final int SHOWN_BEFORE_DIFFERENCE = 40;

    private Text() {}

    static String of(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }

    static String of(String unicode) {
        return of(unicode.getBytes(StandardCharsets.UTF_8));
    }

    public static String show(byte[] bytes) {
        return show(of(bytes), 0);
    }

    /** Two lines that show where two values begin to differ. */
    static String contrast(String expected, String found) {
        int first = Arrays.mismatch(expected.toCharArray(), found.toCharArray());
        int from = first < SHOWN - SHOWN_BEFORE_DIFFERENCE ? 0 : first - SHOWN_BEFORE_DIFFERENCE;
        return "\n    expected: " + show(expected, from) + "\n    found:    " + show(found, from);
    }

    private static String show(String value, int from) {
        if (value.isEmpty()) return "(nothing)";
        StringBuilder shown = new StringBuilder(from == 0 ? "" : "(" + from + " bytes) ...");
        int end = Math.min(value.length(), from + SHOWN);
        for (int i = from; i < end; i++) {
            char next = value.charAt(i);
            if (next >= ' ' && next <= '~') shown.append(next);
            else shown.append("\\x").append(HexFormat.of().toHexDigits((byte) next));
        }
        return end == value.length() ? shown.toString() : shown + "... (" + value.length() + " bytes in all)";
    }
}
