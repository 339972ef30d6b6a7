package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.invariant.InvariantViolation;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The slots beyond the prefix. Decisions come in any order, but reach the runtime in slot order, because an earlier
 * slot may yet make a later one void (see {@link Schedule}).
 */
final class Slots {
    private final Host<Message> host;
    private final Schedule schedule;
    private final NavigableMap<Long, Slot> open = new TreeMap<>();

    private long reported;
    private long lastReportedChange;
    private long driven;

    Slots(Host<Message> host, Schedule schedule) {
        this.host = host;
        this.schedule = schedule;
        host.slots().forEach((number, stored) -> {
            Slot slot = obtain(number);
            slot.register = Register.from(stored);
            stored.values().forEach(slot::remember);
        });
    }

    @Nullable
    Slot get(long number) {
        return open.get(number);
    }

    Slot obtain(long number) {
        Slot slot = open.get(number);
        if (slot == null) {
            slot = new Slot(number, host.now());
            open.put(number, slot);
        }
        return slot;
    }

    /** The first known slot at or after a number. */
    @Nullable
    Slot from(long number) {
        Map.Entry<Long, Slot> entry = open.ceilingEntry(number);
        return entry == null ? null : entry.getValue();
    }

    /** The last slot whose register holds a batch, or 0. */
    long lastHolding(Batch batch) {
        for (Slot slot : open.descendingMap().values()) {
            if (slot.register != null && slot.register.best().value().batches().contains(batch)) return slot.number;
        }
        return 0;
    }

    Collection<Slot> all() {
        return open.values();
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    /** The last slot that is in the prefix, or void. */
    long settled() {
        return Math.max(host.prefix(), schedule.firstSlot() - 1);
    }

    /** The highest slot that this replica has recorded, learned or otherwise heard of. */
    long highest() {
        return open.isEmpty() ? settled() : Math.max(settled(), open.lastKey());
    }

    /**
     * The last slot that this replica may propose in. A {@link LeaderChange} it has yet to learn starts a term beyond.
     */
    long windowEnd() {
        return settled() + Schedule.WINDOW;
    }

    /** The first slot that is undecided and has no proposer here. */
    long firstUndriven() {
        driven = Math.max(driven, settled());
        for (Slot next = get(driven + 1); next != null && next.isDriven(); next = get(driven + 1)) driven++;
        return driven + 1;
    }

    void decide(Slot slot, Value value) {
        if (slot.decided != null && !slot.decided.equals(value)) {
            throw new InvariantViolation("two decisions in one slot", slot.number, slot.decided, value);
        }
        slot.decided = value;
        slot.announced = null;
        report();
    }

    /** Passes on the decisions that nothing can make void any more. */
    void report() {
        if (lastReportedChange > host.prefix()) return;
        reported = Math.max(reported, host.prefix());
        if (reported < settled()) {
            host.decidedEmpty(reported + 1, settled());
            reported = settled();
        }
        for (Slot next = get(reported + 1); next != null && next.decided != null; next = get(reported + 1)) {
            host.decided(++reported, next.decided);
            if (next.decided.note().length > 0) {
                // What follows depends on how the schedule folds this one.
                lastReportedChange = reported;
                return;
            }
        }
    }

    /** Removes and returns the first slot, if it is settled. */
    @Nullable
    Slot pollSettled() {
        return open.isEmpty() || open.firstKey() > settled() ? null : open.remove(open.firstKey());
    }
}
