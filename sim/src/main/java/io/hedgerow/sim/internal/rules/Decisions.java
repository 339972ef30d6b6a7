package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Value;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What any member has decided in one epoch. Empty slots are kept as runs, which may be very long. */
final class Decisions {
    private final NavigableMap<Long, Value> values = new TreeMap<>();

    /** The last slot of each run, by its first. No two runs touch. */
    private final NavigableMap<Long, Long> emptyRuns = new TreeMap<>();

    /** Returns false if the slot was decided otherwise. */
    boolean add(long slot, Value value) {
        if (value.isEmpty()) return addEmpty(slot, slot);
        Value known = at(slot);
        if (known == null) values.put(slot, value);
        return known == null || known.equals(value);
    }

    /** Returns false if one of the slots was decided otherwise. */
    boolean addEmpty(long first, long last) {
        long from = first;
        long to = last;
        for (Map.Entry<Long, Long> run = emptyRuns.floorEntry(last + 1);
                run != null && run.getValue() >= first - 1;
                run = emptyRuns.floorEntry(last + 1)) {
            from = Math.min(from, run.getKey());
            to = Math.max(to, run.getValue());
            emptyRuns.remove(run.getKey());
        }
        emptyRuns.put(from, to);
        return !anyValueIn(first, last);
    }

    @Nullable
    Value at(long slot) {
        Map.Entry<Long, Long> run = emptyRuns.floorEntry(slot);
        return run != null && run.getValue() >= slot ? Value.EMPTY : values.get(slot);
    }

    boolean has(long slot) {
        return at(slot) != null;
    }

    boolean anyValueIn(long first, long last) {
        Long next = values.ceilingKey(first);
        return next != null && next <= last;
    }

    /** The last slot that was decided and is not empty, or 0. */
    long lastValueSlot() {
        return values.isEmpty() ? 0 : values.lastKey();
    }
}
