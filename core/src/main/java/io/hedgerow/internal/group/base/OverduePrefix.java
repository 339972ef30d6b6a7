package io.hedgerow.internal.group.base;

import java.util.function.LongSupplier;

/**
 * A prefix that this replica has had for so long that every healthy member has had time to reach it and to say so.
 *
 * <p>What another member last said of its prefix is always a little old, and our own can leap meanwhile: QuePaxa passes
 * over 256 slots at a change of leader. So a member counts as behind only if it has not confirmed this older prefix. It
 * needs no timer, and belongs to the loop.
 */
final class OverduePrefix {
    private final LongSupplier patienceNanos;
    private long patience;
    private long overdue;

    /** The prefix that falls due next. Those between it and the latest are not kept. */
    private long next;

    private long nextDueAt = Long.MIN_VALUE;
    private long latest;
    private long latestDueAt = Long.MIN_VALUE;

    /** The supplier says how long a member may take to confirm a prefix, and is asked at most once in that time. */
    OverduePrefix(LongSupplier patienceNanos) {
        this.patienceNanos = patienceNanos;
    }

    void advanced(long prefix, long now) {
        if (now >= nextDueAt) {
            overdue = at(now);
            patience = patienceNanos.getAsLong();
            next = prefix;
            nextDueAt = now + patience;
        }
        latest = prefix;
        latestDueAt = now + patience;
    }

    long at(long now) {
        if (now >= latestDueAt) return latest;
        return now >= nextDueAt ? next : overdue;
    }
}
