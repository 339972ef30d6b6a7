package io.hedgerow.lab.report;

import java.util.Arrays;
import java.util.Locale;
import org.apache.commons.text.StringEscapeUtils;

/** Builds HTML from templates. Every argument is escaped, so no caller can forget to. */
final class Markup {
    private final StringBuilder html = new StringBuilder();

    /** Fills each {@code %s} of a constant template. Fractions are places or sizes, and get two decimals. */
    void add(String template, Object... arguments) {
        Object[] escaped = Arrays.stream(arguments).map(Markup::text).toArray();
        html.append(template.formatted(escaped));
    }

    private static String text(Object argument) {
        return argument instanceof Double fraction
                ? String.format(Locale.ROOT, "%.2f", fraction)
                : StringEscapeUtils.escapeXml10(argument.toString());
    }

    @Override
    public String toString() {
        return html.toString();
    }
}
