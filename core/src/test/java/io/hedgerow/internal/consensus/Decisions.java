package io.hedgerow.internal.consensus;

import java.util.Map;
import java.util.TreeMap;

/** A sparse set of decided slots, in which a run of empty ones takes constant space. */
final class Decisions {
    /** A value, and the slot that it ends at. */
    record Step(long slot, Value value) {}

    private final TreeMap<Long, Value> values = new TreeMap<>();
    private final TreeMap<Long, Long> emptyRuns = new TreeMap<>();

    /** Returns false if that contradicts what is here. More than one slot can only be empty. */
    boolean add(long first, long last, Value value) {
        if (!value.isEmpty()) {
            return endOfRun(first) < first && value.equals(values.computeIfAbsent(first, slot -> value));
        }
        if (!values.subMap(first, true, last, true).isEmpty()) return false;
        long start = endOfRun(first - 1) >= first - 1 ? emptyRuns.floorKey(first - 1) : first;
        long end = Math.max(last, endOfRun(last + 1));
        emptyRuns.subMap(start, true, end, true).clear();
        emptyRuns.put(start, end);
        return true;
    }

    /** The value or the run that follows a prefix, cut at the limit; null at a hole or at the limit. */
    Step after(long prefix, long limit) {
        if (prefix >= limit) return null;
        Value value = values.get(prefix + 1);
        if (value != null) return new Step(prefix + 1, value);
        long end = endOfRun(prefix + 1);
        return end > prefix ? new Step(Math.min(end, limit), Value.EMPTY) : null;
    }

    private long endOfRun(long slot) {
        Map.Entry<Long, Long> run = emptyRuns.floorEntry(slot);
        return run == null ? -1 : run.getValue();
    }
}
