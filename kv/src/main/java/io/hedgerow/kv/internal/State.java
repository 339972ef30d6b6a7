package io.hedgerow.kv.internal;

import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.internal.rows.Rows;
import io.hedgerow.kv.internal.rows.Tables;
import io.hedgerow.kv.internal.tree.Tree;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;

/** The whole store after some command. Immutable. Its counters and leases can always be read, and its {@link Rows} while they are held. */
public final class State {
    /** In place of a load's token. */
    private static final long HOLLOW = -1;

    private final Counters counters;
    private final Tree<Long, LeaseState> leases;
    private final Rows rows;
    private final RecentEvents recent;

    State(Counters counters, Tree<Long, LeaseState> leases, Rows rows, RecentEvents recent) {
        this.counters = counters;
        this.leases = leases;
        this.rows = rows;
        this.recent = recent;
    }

    public static State empty() {
        return new State(new Counters(), Tree.byNumber(), Rows.none(), new RecentEvents(0));
    }

    /** How many commands have changed it. */
    public long commands() {
        return counters.commands;
    }

    public long revision() {
        return counters.revision;
    }

    /** The oldest revision that can be read, or -1 before the first compaction. */
    public long compacted() {
        return counters.compacted;
    }

    /** No event of this revision or a later one is missing. */
    public long firstRevision() {
        return counters.firstRevision;
    }

    public long keyCount() {
        return counters.keys;
    }

    /** What counts against the quota. */
    public long bytes() {
        return counters.bytes;
    }

    /** Who raised the alarm that stops the store from growing, or 0. */
    public long alarm() {
        return counters.alarm;
    }

    public Accounts accounts() {
        return counters.accounts;
    }

    public Tree<Long, LeaseState> leases() {
        return leases;
    }

    /** About how much of the heap its leases take. */
    public long leaseBytes() {
        return (long) leases.size() * Quota.LEASE_OVERHEAD;
    }

    public Rows rows() {
        return rows;
    }

    /** This state, with one more holder. */
    public State retain() {
        rows.retain();
        return this;
    }

    public void release() {
        rows.release();
    }

    /** This state, unless it is half loaded or hollow, and so must not be seen. */
    public State loaded() {
        if (counters.loader != 0) throw new StoreException(isHollow() ? Reason.INSTALLING : Reason.LOADING);
        return this;
    }

    /** The counters alone. It stands in for this state when its engine closes, or its memory is needed for a newer one. */
    public State hollow() {
        Counters kept = counters.copy();
        kept.loader = HOLLOW;
        return new State(kept, Tree.byNumber(), Rows.none(), new RecentEvents(Long.MAX_VALUE));
    }

    public boolean isHollow() {
        return counters.loader == HOLLOW;
    }

    Counters counters() {
        return counters;
    }

    Tables tables() {
        return new Tables(rows);
    }

    RecentEvents recent() {
        return recent;
    }

    /** How {@link Tables} names a revision, which must be kept. */
    long readAt(long revision) {
        counters.requireKept(revision);
        return revision == revision() ? Tables.NEWEST : revision;
    }
}
