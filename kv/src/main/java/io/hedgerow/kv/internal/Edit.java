package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one command. It keeps keys, history, leases and size in step, and a command that fails halfway has no
 * effect because its edit is simply dropped.
 */
final class Edit {
    // Near what the objects take on a heap, so that a quota bounds memory even when keys and values are tiny.
    static final int ENTRY_OVERHEAD = 160;
    static final int EVENT_OVERHEAD = 32;
    private static final int ATTACHMENT_OVERHEAD = 32;
    static final int LEASE_OVERHEAD = 448;

    private final State before;
    private final List<Long> touchedLeases = new ArrayList<>();
    private long revision;
    private long compacted;
    private Tree<Bytes, KeyValue> keys;
    private History history;
    private Tree<Long, LeaseState> leases;
    private long bytes;
    private long alarm;
    private long loader;
    private long contentHash;
    private boolean grew;

    Edit(State before) {
        this.before = before;
        revision = before.revision();
        compacted = before.compacted();
        keys = before.keys();
        history = before.history();
        leases = before.leases();
        bytes = before.bytes();
        alarm = before.alarm();
        loader = before.loader();
        contentHash = before.contentHash();
    }

    State before() {
        return before;
    }

    State after() {
        return new State(
                before.commands() + 1, revision, compacted, keys, history, leases, bytes, alarm, loader, contentHash);
    }

    long revision() {
        return revision;
    }

    Tree<Bytes, KeyValue> keys() {
        return keys;
    }

    /** The leases that were granted, renewed, aged or ended. */
    List<Long> touchedLeases() {
        return touchedLeases;
    }

    void put(Bytes key, Bytes value, long lease, @Nullable KeyValue previous) {
        revision = before.revision() + 1;
        KeyValue entry = previous == null
                ? new KeyValue(key, value, revision, revision, 1, lease)
                : new KeyValue(
                        previous.key(), value, previous.createRevision(), revision, previous.version() + 1, lease);
        if (previous != null) detach(previous);
        insert(entry);
        history = history.append(new Change.Written(entry, previous));
        bytes += EVENT_OVERHEAD;
    }

    void delete(KeyValue entry) {
        revision = before.revision() + 1;
        detach(entry);
        keys = keys.without(entry.key());
        Change deletion = new Change.Deleted(entry, revision);
        history = history.append(deletion);
        bytes += overheadOf(deletion.event());
    }

    /** Adds an entry as it is, with no event. */
    void insert(KeyValue entry) {
        if (entry.lease() != 0) {
            LeaseState lease = lease(entry.lease());
            leases = leases.with(entry.lease(), lease.withKeys(lease.keys().with(entry.key(), entry.key())));
        }
        keys = keys.with(entry.key(), entry);
        bytes += sizeOf(entry);
        contentHash += Hashes.of(entry);
        grew = true;
    }

    /** Takes an entry that is no longer its key's newest out of the hash, and off its lease. */
    private void detach(KeyValue entry) {
        contentHash -= Hashes.of(entry);
        if (entry.lease() == 0) return;
        LeaseState lease = lease(entry.lease());
        leases = leases.with(entry.lease(), lease.withKeys(lease.keys().without(entry.key())));
    }

    void compact(long upTo) {
        if (upTo <= compacted) throw new StoreException(Reason.COMPACTED);
        if (upTo > revision) throw new StoreException(Reason.FUTURE_REVISION);
        for (int index = 0, end = history.indexOf(upTo + 1); index < end; index++) {
            Event event = history.get(index);
            if (event.previous() != null) bytes -= sizeOf(event.previous());
            if (event.revision() < upTo) bytes -= overheadOf(event);
        }
        history = history.from(upTo);
        compacted = upTo;
    }

    /** Goes on from a later revision. Those in between count as compacted, so whoever saw them must read afresh. */
    void leapTo(long later) {
        revision = later;
        compact(later);
    }

    LeaseState lease(long id) {
        LeaseState lease = leases.get(id);
        if (lease == null) throw new StoreException(Reason.LEASE_NOT_FOUND);
        return lease;
    }

    void grant(Lease lease) {
        if (leases.get(lease.id()) != null) throw new StoreException(Reason.LEASE_EXISTS);
        renew(new LeaseState(lease, 0, 0, Tree.byBytes()));
        bytes += LEASE_OVERHEAD;
        grew = true;
    }

    void renew(LeaseState held) {
        setLease(new LeaseState(held.lease(), before.commands() + 1, 0, held.keys()));
    }

    void age(LeaseAge age) {
        LeaseState held = leases.get(age.id());
        if (held == null || held.renewal() != age.renewal() || held.ageMillis() >= age.millis()) return;
        setLease(new LeaseState(held.lease(), held.renewal(), age.millis(), held.keys()));
    }

    private void setLease(LeaseState changed) {
        long id = changed.lease().id();
        LeaseState old = leases.get(id);
        contentHash += Hashes.of(changed) - (old == null ? 0 : Hashes.of(old));
        leases = leases.with(id, changed);
        touchedLeases.add(id);
    }

    void revoke(long id) {
        for (Bytes key : lease(id).keys()) delete(Objects.requireNonNull(keys.get(key)));
        contentHash -= Hashes.of(lease(id));
        leases = leases.without(id);
        bytes -= LEASE_OVERHEAD;
        touchedLeases.add(id);
    }

    void setAlarm(long raisedBy) {
        alarm = raisedBy;
    }

    /** Drops whatever an interrupted load left, and hides the store until {@link #finishLoad}. */
    void beginLoad(long token) {
        for (LeaseState lease : leases) touchedLeases.add(lease.lease().id());
        keys = Tree.byBytes();
        leases = Tree.byNumber();
        history = History.startingAt(Long.MAX_VALUE);
        bytes = 0;
        contentHash = 0;
        loader = token;
    }

    void finishLoad(long loadedRevision) {
        revision = loadedRevision;
        compacted = loadedRevision;
        history = History.startingAt(loadedRevision + 1);
        loader = 0;
        for (LeaseState lease : leases) renew(lease);
    }

    /** Refuses an edit that added anything to a full store. Deleting is always allowed, or there would be no way out. */
    void checkQuota(long quota) {
        if (grew && (alarm != 0 || bytes > quota)) throw new StoreException(Reason.NO_SPACE);
    }

    static long sizeOf(KeyValue entry) {
        int overhead = ENTRY_OVERHEAD + (entry.lease() == 0 ? 0 : ATTACHMENT_OVERHEAD);
        return (long) overhead + entry.key().length() + entry.value().length();
    }

    private static long overheadOf(Event event) {
        return EVENT_OVERHEAD + (event.isDeletion() ? sizeOf(event.entry()) : 0);
    }
}
