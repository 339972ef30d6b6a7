package io.hedgerow.kv.auth;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The union of some ranges. Immutable. */
public final class KeySet {
    static final KeySet ALL = new KeySet(List.of(KeyRange.ALL));

    /** No two of them overlap or touch. */
    private final NavigableMap<Bytes, KeyRange> byStart = new TreeMap<>();

    KeySet(List<KeyRange> ranges) {
        ranges.stream()
                .filter(range -> !range.isEmpty())
                .sorted(Comparator.comparing(KeyRange::start))
                .forEachOrdered(this::append);
    }

    private void append(KeyRange next) {
        KeyRange last = byStart.isEmpty() ? null : byStart.lastEntry().getValue();
        if (last == null || !(last.contains(next.start()) || next.start().equals(last.end()))) {
            byStart.put(next.start(), next);
        } else if (!last.covers(next)) {
            byStart.put(last.start(), new KeyRange(last.start(), next.end()));
        }
    }

    /** The longest range in the set that holds a key, or null if none does. */
    public @Nullable KeyRange around(Bytes key) {
        Map.Entry<Bytes, KeyRange> below = byStart.floorEntry(key);
        return below != null && below.getValue().contains(key) ? below.getValue() : null;
    }

    /** An empty range counts as its start. */
    public boolean covers(KeyRange range) {
        KeyRange held = around(range.start());
        return held != null && held.covers(range);
    }
}
