package io.hedgerow.kv;

import io.hedgerow.kv.internal.Events;
import io.hedgerow.kv.internal.History;
import io.hedgerow.kv.internal.State;
import io.hedgerow.kv.model.Changes;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the changes to a range of keys: it yields each once and in order, or fails because the next has been
 * compacted. It reads the store's own history and buffers nothing, so a slow reader costs no memory and hinders nobody.
 *
 * <p>Use it from one thread at a time, with at most one wait outstanding. Any thread may close it.
 */
public final class Watch implements AutoCloseable {
    private static final int BATCH_BYTES = 1 << 20;
    private static final int EVENT_OVERHEAD = 64;
    private static final int EVENTS_EXAMINED_PER_POLL = 1 << 16;

    private final Watches watches;
    private final KeyRange range;
    private volatile long nextRevision;
    private volatile boolean closed;

    Watch(Watches watches, KeyRange range, long fromRevision) {
        this.watches = watches;
        this.range = range;
        nextRevision = fromRevision;
    }

    /**
     * Waits for at least one event. The future may complete on the store's one background thread, so do not block in
     * its callbacks.
     */
    public CompletableFuture<Changes> next() {
        CompletableFuture<Changes> next = new CompletableFuture<>();
        deliver(next);
        return next;
    }

    private void deliver(CompletableFuture<Changes> next) {
        if (next.isDone()) return;
        try {
            Changes changes = poll(Long.MAX_VALUE);
            if (changes.events().isEmpty()) whenReady(() -> deliver(next));
            else next.complete(changes);
        } catch (StoreException ended) {
            next.completeExceptionally(ended);
        }
    }

    /**
     * Takes what this member has now, perhaps nothing. It stops after about a megabyte, but never inside a revision.
     *
     * @param upTo the last revision to report
     * @throws StoreException if the watch is closed, its next revision has been compacted, or the replica has halted
     */
    public Changes poll(long upTo) {
        watches.stopWaiting(this);
        if (closed || watches.isClosed()) throw new StoreException(Reason.CLOSED);
        if (watches.haltCheck.isHalted()) throw new StoreException(Reason.HALTED);
        State state = watches.state();
        if (state.isHollow())
            return new Changes(List.of(), Math.min(Math.min(upTo, state.revision()), nextRevision - 1));
        History history = state.loaded().history();
        if (nextRevision < history.firstRevision()) throw new StoreException(Reason.COMPACTED);

        long reached = Math.min(upTo, state.revision());
        long bytes = 0;
        int count = 0;
        int first = history.indexOf(nextRevision);
        int from = first;
        int to = first;
        for (int index = first; index < history.size() && history.revisionAt(index) <= reached; index++) {
            if (range.contains(history.keyAt(index))) {
                if (count++ == 0) from = index;
                to = index + 1;
                if (bytes < BATCH_BYTES) bytes += sizeOf(history.get(index));
            }
            if (bytes >= BATCH_BYTES || index - first >= EVENTS_EXAMINED_PER_POLL) reached = history.revisionAt(index);
        }
        skipTo(reached + 1);
        return new Changes(Events.of(history, from, to, range, count), reached);
    }

    /** Runs a quick task once, on any thread, when {@link #poll} may have more to say. A poll cancels the wait. */
    public void whenReady(Runnable task) {
        watches.await(this, task);
    }

    /** Ends the watch. An outstanding {@link #next} fails. */
    @Override
    public void close() {
        closed = true;
        Runnable waiter = watches.stopWaiting(this);
        if (waiter != null) waiter.run();
    }

    KeyRange range() {
        return range;
    }

    boolean isClosed() {
        return closed;
    }

    long nextRevision() {
        return nextRevision;
    }

    void skipTo(long revision) {
        nextRevision = Math.max(nextRevision, revision);
    }

    private static long sizeOf(Event event) {
        return sizeOf(event.entry()) + sizeOf(event.previous());
    }

    private static long sizeOf(@Nullable KeyValue entry) {
        return entry == null
                ? 0
                : (long) EVENT_OVERHEAD + entry.key().length() + entry.value().length();
    }
}
