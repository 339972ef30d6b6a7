package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.util.Set;
import java.util.TreeSet;

/**
 * The whole store after some command. Immutable.
 *
 * @param commands how many commands have changed it
 * @param compacted the oldest revision that can be read, or -1 before the first compaction
 * @param keys the newest version of every key that exists
 * @param bytes what counts against the quota
 * @param alarm who raised the alarm that stops the store from growing, or 0
 * @param loader the token of the load in progress, or 0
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
        long loader) {

    public static State empty() {
        return new State(0, 1, -1, Tree.empty(), History.startingAt(0), Tree.empty(), 0, 0, 0);
    }

    /** This state, unless it is half loaded and so must not be seen. */
    public State loaded() {
        if (loader != 0) throw new StoreException(Reason.LOADING);
        return this;
    }

    /**
     * A tree that holds, within the range, the keys of a past revision. It undoes the events since, so the past costs
     * neither an index nor any work until somebody reads it.
     */
    public Tree<Bytes, KeyValue> keysAt(long past, KeyRange range) {
        if (past > revision) throw new StoreException(Reason.FUTURE_REVISION);
        if (past < compacted) throw new StoreException(Reason.COMPACTED);
        if (range.isSingleKey()) {
            KeyValue newest = keys.get(range.start());
            if (newest != null && newest.modRevision() <= past) return keys;
        }
        Tree<Bytes, KeyValue> undone = keys;
        Set<Bytes> seen = new TreeSet<>();
        for (int index = history.indexOf(past + 1); index < history.size(); index++) {
            Event event = history.get(index);
            if (!range.contains(event.key()) || !seen.add(event.key())) continue;
            KeyValue previous = event.previous();
            undone = previous == null ? undone.without(event.key()) : undone.with(event.key(), previous);
            if (range.isSingleKey()) break;
        }
        return undone;
    }
}
