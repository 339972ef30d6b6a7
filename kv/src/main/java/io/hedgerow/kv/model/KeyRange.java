package io.hedgerow.kv.model;

import org.jspecify.annotations.Nullable;

/**
 * The keys from {@code start} up to but not including {@code end}.
 *
 * @param end null if the range has no upper bound
 */
public record KeyRange(Bytes start, @Nullable Bytes end) {
    public static final KeyRange ALL = new KeyRange(Bytes.EMPTY, null);

    public static KeyRange key(Bytes key) {
        return new KeyRange(key, key.successor());
    }

    public static KeyRange key(String key) {
        return key(Bytes.of(key));
    }

    public static KeyRange prefix(Bytes prefix) {
        return new KeyRange(prefix, prefix.endOfPrefix());
    }

    public static KeyRange prefix(String prefix) {
        return prefix(Bytes.of(prefix));
    }

    /** The part of this range above a key: the next page, given the last key of this one. */
    public KeyRange after(Bytes key) {
        return new KeyRange(key.successor(), end);
    }

    public boolean contains(Bytes key) {
        return start.compareTo(key) <= 0 && (end == null || key.compareTo(end) < 0);
    }

    /** Whether the other range lies wholly within this one. */
    public boolean covers(KeyRange other) {
        return start.compareTo(other.start) <= 0
                && (end == null || (other.end != null && other.end.compareTo(end) <= 0));
    }

    public boolean isEmpty() {
        return end != null && start.compareTo(end) >= 0;
    }

    public boolean isSingleKey() {
        return end != null && end.isSuccessorOf(start);
    }
}
