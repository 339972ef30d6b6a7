package io.hedgerow.internal.group.events;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A subscriber's place, with the history in which it lies. A restored cluster and a group that is created again give the
 * same positions to other commands, but each has a new id. Users store its text, so that form is final.
 */
public record Bookmark(long cluster, long group, EventCursor next) {
    private static final Pattern TEXT = Pattern.compile("([0-9a-f]{1,16})-(\\d+)-(\\d+)-(\\d+)");

    /** The place after every event of the commands up to this position. */
    public static Bookmark after(long cluster, long group, long position) {
        if (position < 0) throw new IllegalArgumentException("a position cannot be " + position);
        return new Bookmark(cluster, group, EventCursor.startingAt(position + 1));
    }

    /** The place after one event. Its command may have published more. */
    public static Bookmark after(long cluster, long group, long position, int index) {
        return new Bookmark(cluster, group, new EventCursor(position, index + 1));
    }

    public static Bookmark parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) throw new IllegalArgumentException("'" + text + "' is not a bookmark");
        return new Bookmark(
                Long.parseUnsignedLong(parts.group(1), 16),
                Long.parseLong(parts.group(2)),
                new EventCursor(Long.parseLong(parts.group(3)), Integer.parseInt(parts.group(4))));
    }

    public String text() {
        return Long.toHexString(cluster) + "-" + group + "-" + next.position() + "-" + next.index();
    }
}
