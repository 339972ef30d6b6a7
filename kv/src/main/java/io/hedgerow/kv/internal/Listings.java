package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.KeyRange;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;

/**
 * How many keys are left in the lists that have more pages. Without it, every page would count the rest of its list again. It
 * changes no result, so each member keeps its own. Thread-safe.
 */
public final class Listings {
    private static final int KEPT = 256;
    private static final int LONGEST_KEY = 1024;

    private record Rest(long revision, KeyRange range) {}

    private final Map<Rest, Long> oldestFirst = new LinkedHashMap<>();

    /** How many keys a range held at a revision, if that is known. */
    synchronized OptionalLong count(long revision, KeyRange range) {
        Long count = oldestFirst.get(new Rest(revision, range));
        return count == null ? OptionalLong.empty() : OptionalLong.of(count);
    }

    synchronized void keep(long revision, KeyRange range, long count) {
        if (range.start().length() > LONGEST_KEY
                || (range.end() != null && range.end().length() > LONGEST_KEY)) return;
        oldestFirst.put(new Rest(revision, range), count);
        if (oldestFirst.size() > KEPT)
            oldestFirst.remove(oldestFirst.keySet().iterator().next());
    }

    /** For when the store is replaced by a copy that may differ. */
    public synchronized void clear() {
        oldestFirst.clear();
    }
}
