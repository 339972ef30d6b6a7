package io.hedgerow.planner;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds sites by name, whatever their letter case and spaces. */
final class SiteNames {
    static final int MAX_LENGTH = 100;
    private static final int SLIP_EDITS = 2;
    private static final Pattern INVISIBLE = Pattern.compile("[\\s\\p{Z}\\p{Cf}]+");
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}+");

    private final List<String> names = new ArrayList<>();
    private final Map<String, Integer> indexes = new HashMap<>();

    static String key(String name) {
        String plain = Normalizer.normalize(name, Normalizer.Form.NFKC);
        return INVISIBLE.matcher(plain).replaceAll("").toLowerCase(Locale.ROOT);
    }

    /** A user's text, made fit for a one-line message. */
    static String quoted(String text) {
        String shown = text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "..." : text;
        return "'" + CONTROL.matcher(shown).replaceAll(" ") + "'";
    }

    void add(String name) {
        if (key(name).isEmpty() || name.length() > MAX_LENGTH) {
            throw new IllegalArgumentException(
                    "a site's name needs 1 to " + MAX_LENGTH + " characters, unlike " + quoted(name));
        }
        if (indexes.putIfAbsent(key(name), names.size()) != null) {
            throw new IllegalArgumentException("site " + quoted(name) + " is repeated");
        }
        names.add(
                CONTROL.matcher(name).replaceAll(" ").replaceAll("\\p{Z}", " ").strip());
    }

    List<String> list() {
        return Collections.unmodifiableList(names);
    }

    boolean contains(String name) {
        return indexes.containsKey(key(name));
    }

    int indexOf(String name) {
        Integer index = indexes.get(key(name));
        if (index == null) {
            throw unknown(name, nearestTo(name));
        }
        return index;
    }

    static IllegalArgumentException unknown(String name, String likely) {
        return new IllegalArgumentException("unknown site " + quoted(name) + "; did you mean " + quoted(likely) + "?");
    }

    /** Whether one could be a slip for the other. Short names, and codes such as us-east-1, are close by design. */
    static boolean nearlyAlike(String one, String other) {
        return one.length() > SLIP_EDITS + 1
                && new LevenshteinDistance(SLIP_EDITS).apply(key(one), key(other)) >= 0
                && !one.matches(".*\\d.*");
    }

    private String nearestTo(String name) {
        String wanted = key(name.substring(0, Math.min(name.length(), MAX_LENGTH)));
        LevenshteinDistance edits = LevenshteinDistance.getDefaultInstance();
        return Collections.min(names, Comparator.comparing(known -> edits.apply(wanted, key(known))));
    }
}
