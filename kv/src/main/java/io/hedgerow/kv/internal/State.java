package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.util.function.LongConsumer;

/**
 * The whole store after some command. Immutable.
 *
 * @param commands how many commands have changed it
 * @param compacted the oldest revision that can be read, or -1 before the first compaction
 * @param keys the newest version of every key that exists
 * @param bytes what counts against the quota
 * @param alarm who raised the alarm that stops the store from growing, or 0
 * @param loader the token of the load in progress, or 0
 * @param contentHash the sum of the {@link Hashes} of the keys and the leases
 */
public record State(
        long commands,
        long revision,
        long compacted,
        Tree<Bytes, KeyValue> keys,
        History history,
        Tree<Long, LeaseState> leases,
        long bytes,
        long alarm,
        long loader,
        long contentHash) {
    /** In place of a load's token. */
    private static final long HOLLOW = -1;

    private static final int BYTES_PER_UNDONE_KEY = 32;
    private static final int UNDONE_KEYS_PER_RESERVATION = 256;

    public static State empty() {
        return new State(0, 1, -1, Tree.byBytes(), History.startingAt(0), Tree.byNumber(), 0, 0, 0, 0);
    }

    /** This state, unless it is half loaded or hollow, and so must not be seen. */
    public State loaded() {
        if (loader != 0) throw new StoreException(isHollow() ? Reason.INSTALLING : Reason.LOADING);
        return this;
    }

    /** The counters alone. It stands in for this state when its memory is needed for a newer one. */
    public State hollow() {
        History none = History.startingAt(history.firstRevision());
        return new State(commands, revision, compacted, Tree.byBytes(), none, Tree.byNumber(), bytes, alarm, HOLLOW, 0);
    }

    public boolean isHollow() {
        return loader == HOLLOW;
    }

    /** About how much of the heap it takes. */
    public long footprint() {
        return isHollow() ? 0 : bytes - history.overcount();
    }

    /**
     * A tree that holds, within the range, the keys of a past revision. It undoes the events since, so the past costs
     * neither an index nor any work until somebody reads it.
     *
     * @param room is told of memory before it is used, and throws to refuse it
     */
    public Tree<Bytes, KeyValue> keysAt(long past, KeyRange range, LongConsumer room) {
        requireKept(past);
        if (range.isSingleKey()) return keyAt(past, range.start());
        Tree<Bytes, KeyValue> undone = keys;
        int count = 0;
        for (int index = history.size() - 1, first = history.indexOf(past + 1); index >= first; index--) {
            if (!range.contains(history.keyAt(index))) continue;
            Event event = history.get(index);
            KeyValue previous = event.previous();
            // If what an event replaced is itself too new, an earlier event has the last word on the key.
            if (previous != null && previous.modRevision() > past) continue;
            if (count++ % UNDONE_KEYS_PER_RESERVATION == 0)
                room.accept((long) UNDONE_KEYS_PER_RESERVATION * BYTES_PER_UNDONE_KEY);
            undone = undo(undone, event);
        }
        return undone;
    }

    void requireKept(long past) {
        if (past > revision) throw new StoreException(Reason.FUTURE_REVISION);
        if (past < compacted) throw new StoreException(Reason.COMPACTED);
    }

    private Tree<Bytes, KeyValue> keyAt(long past, Bytes key) {
        KeyValue newest = keys.get(key);
        if (newest != null && newest.modRevision() <= past) return keys;
        for (int index = history.indexOf(past + 1); index < history.size(); index++) {
            if (history.keyAt(index).equals(key)) return undo(keys, history.get(index));
        }
        return keys;
    }

    private static Tree<Bytes, KeyValue> undo(Tree<Bytes, KeyValue> keys, Event event) {
        KeyValue previous = event.previous();
        return previous == null ? keys.without(event.key()) : keys.with(event.key(), previous);
    }
}
