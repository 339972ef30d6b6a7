package io.hedgerow.kv.internal;

import io.hedgerow.kv.internal.rows.Address;
import io.hedgerow.kv.internal.rows.Change;
import io.hedgerow.kv.internal.rows.Scan;
import io.hedgerow.kv.internal.rows.Tables;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Changes;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.KeyRange;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The events of some revisions that a state has kept. They come from memory if they are recent, and else from its rows. */
public final class History {
    private static final int BATCH_BYTES = Pages.WHOLE_BYTES / 2;
    private static final int EVENTS_EXAMINED_PER_BATCH = 1 << 16;
    private static final int KEYS_SORTED_AT_ONCE = 4096;

    private final State state;
    private final long from;
    private final long to;
    private final @Nullable List<Change> recent;

    /** Both revisions are included. The state must be held for as long as this is used. */
    public History(State state, long from, long to) {
        this.state = state;
        this.from = from;
        this.to = to;
        recent = state.recent().between(from, to);
    }

    /** Whether the events from a revision on are in memory. */
    public static boolean isRecent(State state, long from) {
        return from > state.revision() || state.recent().reachesBackTo(from);
    }

    /** Whether {@link #read} looks up only a few rows. */
    public boolean isBrief(KeyRange range, boolean withPrevious) {
        if (recent == null || !withPrevious) return recent != null;
        int lookups = 0;
        for (Change change : recent) {
            if (change.previous() != null && range.contains(change.key())) lookups++;
        }
        return lookups <= Cost.BRIEF_LOOKUPS;
    }

    /** The first of the events in a range. It stops after about half a megabyte, but never inside a revision. */
    public Changes read(KeyRange range, boolean withPrevious, Room room) {
        Tables tables = state.tables();
        long last = to;
        long newestBare = withPrevious ? state.compacted() : Long.MAX_VALUE;
        Pages<Change, Event> events =
                new Pages<>(state.rows(), room, change -> event(tables, change, newestBare), first -> {
                    Address address = first.address();
                    return () -> tables.changes(address, last).where(change -> range.contains(change.key()));
                });
        long reached = to;
        long examined = 0;
        try (Scan<Change> changes = scan()) {
            for (Change change = changes.next();
                    change != null && change.revision() <= reached;
                    change = changes.next()) {
                if (range.contains(change.key())) events.add(change, change.key(), sizeOf(change, newestBare));
                if (events.bytes() >= BATCH_BYTES || ++examined > EVENTS_EXAMINED_PER_BATCH)
                    reached = change.revision();
            }
        }
        return new Changes(events.build(), reached);
    }

    /** Gives the keys that changed, a part at a time, since one command can change every key. */
    public void forEachPart(Consumer<NavigableSet<Bytes>> action) {
        NavigableSet<Bytes> keys = new TreeSet<>();
        long bytes = 0;
        try (Scan<Change> changes = scan()) {
            for (Change change = changes.next(); change != null; change = changes.next()) {
                keys.add(change.key());
                bytes += change.key().length();
                if (keys.size() < KEYS_SORTED_AT_ONCE && bytes < BATCH_BYTES) continue;
                action.accept(keys);
                keys.clear();
                bytes = 0;
            }
        }
        if (!keys.isEmpty()) action.accept(keys);
    }

    private Scan<Change> scan() {
        return recent != null ? Scan.of(recent) : state.tables().changes(Address.startOf(from), to);
    }

    /** Events up to the revision {@code newestBare} show no previous version. */
    private static Event event(Tables tables, Change change, long newestBare) {
        Address previous = change.revision() > newestBare ? change.previous() : null;
        return new Event(change.entry(), previous == null ? null : tables.entry(change.key(), previous));
    }

    private static long sizeOf(Change change, long newestBare) {
        long bare = (long) Pages.ENTRY_BYTES + change.key().length();
        boolean withPrevious = change.revision() > newestBare && change.previous() != null;
        return bare + change.entry().value().length() + (withPrevious ? bare + change.previousLength() : 0);
    }
}
