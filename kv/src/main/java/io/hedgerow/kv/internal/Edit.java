package io.hedgerow.kv.internal;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.kv.internal.codec.Input;
import io.hedgerow.kv.internal.codec.Output;
import io.hedgerow.kv.internal.rows.Address;
import io.hedgerow.kv.internal.rows.Change;
import io.hedgerow.kv.internal.rows.Head;
import io.hedgerow.kv.internal.rows.Layout;
import io.hedgerow.kv.internal.rows.RowWriter;
import io.hedgerow.kv.internal.rows.Rows;
import io.hedgerow.kv.internal.rows.Scan;
import io.hedgerow.kv.internal.rows.TableWriter;
import io.hedgerow.kv.internal.rows.Tables;
import io.hedgerow.kv.internal.rows.Totals;
import io.hedgerow.kv.internal.tree.Tree;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one command. It keeps rows, leases and counters in step. A command that fails halfway has no effect,
 * because its edit is {@linkplain #drop dropped}. It must be closed.
 */
final class Edit implements AutoCloseable {
    private final Counters before;
    private final Rows rowsBefore;
    private final RowWriter writer;
    private final Counters now;
    private final List<Long> touchedLeases = new ArrayList<>();
    private final List<Change> changes = new ArrayList<>();
    private Tree<Long, LeaseState> leases;
    private long changeBytes;
    private long nextIndex;
    private boolean grew;

    Edit(Counters before, Tree<Long, LeaseState> leases, RowWriter writer) {
        this.before = before;
        this.leases = leases;
        this.writer = writer;
        rowsBefore = writer.rows().retain();
        now = before.copy();
        now.commands++;
    }

    Counters before() {
        return before;
    }

    Counters after() {
        return now;
    }

    Tables tablesBefore() {
        return new Tables(rowsBefore);
    }

    /** The tables as they are now, until the next change. */
    Tables tables() {
        return new Tables(writer.rows());
    }

    /** The rows as they are now, for the caller to release. */
    Rows keepRows() {
        return writer.keep();
    }

    Tree<Long, LeaseState> leases() {
        return leases;
    }

    long revision() {
        return now.revision;
    }

    /** The leases that were granted, renewed, aged or ended. */
    List<Long> touchedLeases() {
        return touchedLeases;
    }

    /** Its events, or null if they are too many to keep in memory. */
    @Nullable
    List<Change> changes() {
        return changeBytes > RecentEvents.CAPACITY_BYTES ? null : changes;
    }

    void put(Bytes key, Bytes value, long lease, @Nullable Head previous) {
        if (lease != 0) lease(lease);
        long revision = before.revision + 1;
        long created = previous == null ? revision : previous.bare().createRevision();
        long version = previous == null ? 1 : previous.bare().version() + 1;
        append(new KeyValue(key, value, created, revision, version, lease), previous);
    }

    /** Returns how many keys it deleted. */
    long delete(KeyRange range) {
        long keys = now.keys;
        Rows rows = writer.rows().retain();
        try (Scan<Head> heads = new Tables(rows).heads(range, Tables.NEWEST)) {
            for (Head head = heads.next(); head != null; head = heads.next()) delete(head);
        } finally {
            rows.release();
        }
        return keys - now.keys;
    }

    private void delete(Head head) {
        append(KeyValue.absent(head.key(), before.revision + 1), head);
    }

    /** Adds the next event, of this revision or a later one. */
    void append(KeyValue entry, @Nullable Head previous) {
        if (entry.modRevision() != now.revision) nextIndex = 0;
        now.revision = entry.modRevision();
        Totals totals = nextIndex == 0 ? now.added : null;
        Change change = previous == null
                ? new Change(entry, nextIndex++, null, 0, totals)
                : new Change(entry, nextIndex++, previous.address(), previous.valueLength(), totals);
        // A snapshot holds the events at its compaction, whose previous versions the quota no longer counts.
        long replaced = previous == null || now.revision <= now.compacted ? 0 : Quota.ofVersion(previous);
        now.added = now.added.plus(Hashes.of(change), Quota.ofEvent(change), replaced);
        now.bytes += Quota.ofEvent(change);
        store(change, previous);
        changeBytes += RecentEvents.sizeOf(change);
        if (changeBytes <= RecentEvents.CAPACITY_BYTES) changes.add(change);
        writer.flushIfLarge();
    }

    /** Adds a new key as it is, with no event. */
    void carry(KeyValue entry) {
        if (entry.version() == 0 || tables().head(entry.key()) != null) throw Input.malformed();
        now.newestCarried = Math.max(now.newestCarried, entry.modRevision());
        store(new Change(entry, ~now.carried++, null, 0, null), null);
    }

    private void store(Change change, @Nullable Head previous) {
        long hash = 0;
        if (!change.isDeletion()) {
            hash = Hashes.of(change.entry());
            now.bytes += Quota.ofVersion(change.entry());
            now.keys++;
            grew = true;
        }
        if (previous != null) now.keys--;
        now.contentHash += hash - (previous == null ? 0 : previous.hash());
        new TableWriter(writer).add(change, hash, previous);
    }

    /** It only moves numbers. A {@link Sweep} deletes the rows later. */
    void compact(long upTo) {
        if (upTo <= now.compacted) throw new StoreException(Reason.COMPACTED);
        if (upTo > now.revision) throw new StoreException(Reason.FUTURE_REVISION);
        // The events of that revision stay, but what they replaced goes.
        Totals earlier = totalsBefore(upTo);
        long replaced = totalsBefore(upTo + 1).replaced();
        now.bytes -= earlier.overhead() - now.dropped.overhead() + replaced - now.dropped.replaced();
        now.dropped = new Totals(earlier.events(), earlier.hash(), earlier.overhead(), replaced);
        now.firstRevision = Math.max(now.firstRevision, upTo);
        now.compacted = upTo;
    }

    private Totals totalsBefore(long revision) {
        try (Scan<Change> later = tables().changes(Address.startOf(revision), now.revision)) {
            Change first = later.next();
            Totals totals = first == null ? now.added : first.before();
            if (totals == null)
                throw new DamagedStateException("the key-value store lacks an event of revision " + revision, null);
            return totals;
        }
    }

    /** Goes on from a later revision. Those in between count as compacted, so whoever saw them must read afresh. */
    void leapTo(long later) {
        now.revision = later;
        compact(later);
    }

    LeaseState lease(long id) {
        LeaseState lease = leases.get(id);
        if (lease == null) throw new StoreException(Reason.LEASE_NOT_FOUND);
        return lease;
    }

    void grant(Lease lease) {
        if (leases.get(lease.id()) != null) throw new StoreException(Reason.LEASE_EXISTS);
        renew(lease);
        now.bytes += Quota.LEASE_OVERHEAD;
        grew = true;
    }

    void renew(Lease lease) {
        setLease(new LeaseState(lease, now.commands, 0));
    }

    void age(LeaseAge age) {
        LeaseState held = leases.get(age.id());
        if (held == null || held.renewal() != age.renewal() || held.ageMillis() >= age.millis()) return;
        setLease(new LeaseState(held.lease(), held.renewal(), age.millis()));
    }

    void setLease(LeaseState changed) {
        long id = changed.lease().id();
        LeaseState old = leases.get(id);
        now.contentHash += Hashes.of(changed) - (old == null ? 0 : Hashes.of(old));
        leases = leases.with(id, changed);
        writer.set(Layout.lease(id), changed.writeTo(new Output()).take());
        touchedLeases.add(id);
    }

    void revoke(long id) {
        now.contentHash -= Hashes.of(lease(id));
        try (Scan<Bytes> keys = tablesBefore().attached(id, Bytes.EMPTY)) {
            for (Bytes key = keys.next(); key != null; key = keys.next()) {
                Head head = tablesBefore().head(key);
                if (head == null) throw new DamagedStateException("the key-value store lacks a key of a lease", null);
                delete(head);
            }
        }
        leases = leases.without(id);
        writer.set(Layout.lease(id), null);
        now.bytes -= Quota.LEASE_OVERHEAD;
        touchedLeases.add(id);
    }

    void setAlarm(long raisedBy) {
        now.alarm = raisedBy;
    }

    /** Drops whatever an interrupted load left, and hides the store until {@link #finishLoad}. It cannot be undone. */
    void beginLoad(long token) {
        for (LeaseState lease : leases) touchedLeases.add(lease.lease().id());
        writer.clear();
        leases = Tree.byNumber();
        now.firstRevision = Long.MAX_VALUE;
        now.keys = 0;
        now.bytes = 0;
        now.contentHash = 0;
        now.newestCarried = 0;
        now.loader = token;
    }

    void finishLoad(long loadedRevision) {
        if (now.newestCarried > loadedRevision) throw Input.malformed();
        now.revision = loadedRevision;
        now.compacted = loadedRevision;
        now.firstRevision = loadedRevision + 1;
        now.loader = 0;
        for (LeaseState held : leases) renew(held.lease());
    }

    /** Refuses an edit that added anything to a full store. Deleting is always allowed, or there would be no way out. */
    void checkQuota(long quota) {
        if (grew && (now.alarm != 0 || now.bytes > quota)) throw new StoreException(Reason.NO_SPACE);
    }

    /** Takes back its rows. Of the commands that can be refused only a transaction writes as it goes, and all it writes are events. */
    void drop() {
        if (!writer.revertTo(rowsBefore)) new TableWriter(writer).undo(before.revision + 1, rowsBefore);
    }

    @Override
    public void close() {
        rowsBefore.release();
    }
}
