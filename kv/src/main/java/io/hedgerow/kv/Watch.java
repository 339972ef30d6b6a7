package io.hedgerow.kv;

import io.hedgerow.kv.internal.History;
import io.hedgerow.kv.internal.State;
import io.hedgerow.kv.model.Changes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * A cursor over the changes to a range of keys: it yields each once and in order, or fails because the next has been
 * compacted. It reads the store's own history and buffers nothing, so a slow reader costs no memory and hinders nobody.
 *
 * <p>Use it from one thread at a time, with at most one wait outstanding. Any thread may close it.
 */
public final class Watch implements AutoCloseable {

    private final Watches watches;
    private final KeyRange range;
    private volatile long nextRevision;
    private volatile boolean withPrevious = true;
    private volatile boolean closed;

    Watch(Watches watches, KeyRange range, long fromRevision) {
        this.watches = watches;
        this.range = range;
        nextRevision = fromRevision;
        watches.opened();
    }

    /** Leaves the previous version out of its events from now on, which saves reading it. Returns this watch. */
    public Watch withoutPrevious() {
        withPrevious = false;
        return this;
    }

    /**
     * Waits for at least one event. The future may complete on one of the store's own threads, so do not block in
     * its callbacks.
     */
    public CompletableFuture<Changes> next() {
        CompletableFuture<Changes> next = new CompletableFuture<>();
        deliver(next);
        return next;
    }

    private void deliver(CompletableFuture<Changes> next) {
        if (next.isDone()) return;
        poll(Long.MAX_VALUE, Allowance.standard()).whenComplete((changes, failure) -> {
            if (failure != null) next.completeExceptionally(Access.causeOf(failure));
            else if (changes.events().isEmpty()) whenReady(() -> deliver(next));
            else next.complete(changes);
        });
    }

    /**
     * Takes what this member has now, perhaps nothing. It stops after about half a megabyte, but never inside a revision. The
     * future is complete at once unless the disk must be read, and no other poll may begin before it is.
     *
     * <p>It fails with a {@link StoreException} if the watch is closed, its next revision has been compacted, or the replica has
     * halted. If the allowance refuses, the watch stays where it was.
     *
     * @param upTo the last revision to report
     */
    public CompletableFuture<Changes> poll(long upTo, Allowance allowance) {
        return poll(upTo, allowance, false);
    }

    /** The same on the caller's thread, which may wait for the disk. It throws what the future would fail with. */
    public Changes poll(long upTo) {
        try {
            return poll(upTo, Allowance.standard(), true).join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
    }

    private CompletableFuture<Changes> poll(long upTo, Allowance allowance, boolean here) {
        watches.stopWaiting(this);
        if (closed || watches.isClosed()) return CompletableFuture.failedFuture(new StoreException(Reason.CLOSED));
        if (watches.haltCheck.isHalted()) return CompletableFuture.failedFuture(new StoreException(Reason.HALTED));
        State state = watches.published.retain();
        long reached = Math.min(upTo, state.revision());
        History history = new History(state, nextRevision, reached);
        boolean brief = here || state.isHollow() || history.isBrief(range, withPrevious);
        return watches.published.run(brief, () -> read(state, history, reached, allowance), state::release);
    }

    private Changes read(State state, History history, long reached, Allowance allowance) {
        try {
            if (nextRevision < state.loaded().firstRevision()) throw new StoreException(Reason.COMPACTED);
            Changes changes = state.rows().serve(() -> history.read(range, withPrevious, Access.roomOf(allowance)));
            skipTo(changes.revision() + 1);
            return changes;
        } catch (StoreException refusal) {
            if (refusal.reason() != Reason.INSTALLING) throw refusal;
            return new Changes(List.of(), Math.min(reached, nextRevision - 1));
        }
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

    synchronized void skipTo(long revision) {
        nextRevision = Math.max(nextRevision, revision);
    }
}
