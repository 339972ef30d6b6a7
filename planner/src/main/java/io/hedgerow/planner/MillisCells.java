package io.hedgerow.planner;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads the numbers of one sheet. Whether "1,234" is about one or over a thousand depends on the other cells. */
final class MillisCells {
    private static final Pattern BLANK = Pattern.compile("|[-\u2013\u2014]+|[x?]|#?n/?a|null");
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+([.,]\\d*)?|[.,]\\d+)(e[+-]?\\d+)?");
    private static final Pattern GROUPED = Pattern.compile("[1-9](,\\d{3}\\.\\d+|\\.\\d{3},\\d+| \\d{3}([.,]\\d+)?)");
    private static final Pattern AMBIGUOUS = Pattern.compile("[1-9][.,]\\d{3}");

    private final Set<Character> decimalMarks = new HashSet<>();

    MillisCells(Sheet sheet) {
        sheet.rows().stream()
                .flatMap(row -> row.cells().stream())
                .map(MillisCells::bare)
                .filter(text -> NUMBER.matcher(text).matches()
                        && !AMBIGUOUS.matcher(text).matches())
                .flatMapToInt(String::chars)
                .filter(mark -> mark == '.' || mark == ',')
                .forEach(mark -> decimalMarks.add((char) mark));
        if (sheet.delimiter() == ',') {
            decimalMarks.add('.');
        } else if (decimalMarks.isEmpty()) {
            decimalMarks.add(sheet.delimiter() == ';' ? ',' : '.');
        }
    }

    static boolean isBlank(String cell) {
        return BLANK.matcher(SiteNames.key(cell)).matches();
    }

    static boolean isNumber(String cell) {
        return NUMBER.matcher(bare(cell)).matches()
                || GROUPED.matcher(bare(cell)).matches();
    }

    double parse(String cell) {
        String text = bare(cell);
        if (GROUPED.matcher(text).matches()) {
            text = text.charAt(0) + text.substring(2);
        } else if (AMBIGUOUS.matcher(text).matches() && !decimalMarks.contains(text.charAt(1))) {
            throw new IllegalArgumentException(
                    SiteNames.quoted(cell) + " is ambiguous: write " + text.charAt(0) + text.substring(2) + " or "
                            + text.charAt(0) + decimalMarks.iterator().next() + text.substring(2));
        }
        if (!NUMBER.matcher(text).matches()) {
            throw new IllegalArgumentException(SiteNames.quoted(cell) + " is not a number of milliseconds");
        }
        double millis = Double.parseDouble(text.replace(',', '.'));
        if (millis < 0) {
            throw new IllegalArgumentException(SiteNames.quoted(cell) + " is negative");
        }
        if (millis > RoundTrips.MAX_MILLIS) {
            throw new IllegalArgumentException(
                    SiteNames.quoted(cell) + " is over the limit of " + RoundTrips.MAX_MILLIS + " ms");
        }
        return Math.abs(millis);
    }

    private static String bare(String cell) {
        String text =
                cell.replaceAll("\\p{Z}", " ").replace('\u2212', '-').strip().toLowerCase(Locale.ROOT);
        return text.endsWith("ms") ? text.substring(0, text.length() - 2).strip() : text;
    }
}
