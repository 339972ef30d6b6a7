package io.hedgerow.kv.internal.rows;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.kv.engine.Cursor;
import io.hedgerow.kv.internal.codec.Input;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Reads the tables of the {@link Layout}. */
public record Tables(Rows rows) {
    /** In place of a revision. */
    public static final long NEWEST = Long.MAX_VALUE;

    public @Nullable Head head(Bytes key) {
        byte[] row = rows.get(Layout.head(key));
        return row == null ? null : Head.decode(key, row);
    }

    /** A key's version at a revision that has not been compacted. */
    public @Nullable Head head(Bytes key, long revision) {
        Head newest = head(key);
        if (revision == NEWEST || (newest != null && newest.bare().modRevision() <= revision)) return newest;
        try (Cursor past = rows.scan(Layout.past(key, revision + 1), Layout.afterPast(key))) {
            Head older = past.next() ? Head.decode(key, past.value()) : null;
            return older != null && older.bare().modRevision() <= revision ? older : null;
        }
    }

    /** The keys in a range at such a revision, in order. */
    public Scan<Head> heads(KeyRange range, long revision) {
        if (range.isEmpty()) return Scan.of(List.of());
        if (range.isSingleKey()) {
            Head only = head(range.start(), revision);
            return Scan.of(only == null ? List.of() : List.of(only));
        }
        Scan<Head> newest = Scan.of(
                rows.scan(Layout.head(range.start()), Layout.endOfHeads(range)),
                row -> Head.decode(Layout.keyOfHead(row.key()), row.value()));
        if (revision == NEWEST) return newest;
        try {
            return new PastHeads(newest, rows.scan(Layout.past(range.start(), 0), Layout.endOfPast(range)), revision);
        } catch (RuntimeException failure) {
            newest.close();
            throw failure;
        }
    }

    /** The version that a head or an event refers to. */
    public KeyValue entry(Bytes key, Address address) {
        KeyValue entry = entry(address);
        if (!entry.key().equals(key)) throw lacking(address);
        return entry;
    }

    /** The version or deletion at an address. */
    public KeyValue entry(Address address) {
        byte[] row = rows.get(Layout.change(address));
        KeyValue entry = row == null ? null : Change.decode(row).entry();
        if (entry == null || entry.modRevision() != address.revision()) throw lacking(address);
        return entry;
    }

    private static DamagedStateException lacking(Address address) {
        return new DamagedStateException("the key-value store lacks a value of revision " + address.revision(), null);
    }

    public KeyValue entry(Head head) {
        return head.valueLength() == 0 ? head.bare() : entry(head.key(), head.address());
    }

    /** The events from an address to the end of a revision. Among those before a compaction, some are missing. */
    public Scan<Change> changes(Address from, long lastRevision) {
        if (from.revision() > lastRevision) return Scan.of(List.of());
        byte[] end = Layout.change(Address.startOf(lastRevision + 1));
        return Scan.of(rows.scan(Layout.change(from), end), row -> Change.decode(row.value()));
    }

    /** The keys of a lease from one on, in order. */
    public Scan<Bytes> attached(long lease, Bytes from) {
        Cursor cursor = rows.scan(Layout.attachment(lease, from), Layout.afterAttachments(lease));
        return Scan.of(cursor, row -> Layout.keyOfAttachment(row.key()));
    }

    /** Whether every lease that has a key passes a test. */
    public boolean allAttachedTo(LongPredicate test) {
        try (Cursor cursor = rows.scan(Layout.attachment(0, Bytes.EMPTY), Layout.afterAttachments(-1))) {
            for (boolean more = cursor.next(); more; ) {
                long lease = Layout.leaseOfAttachment(cursor.key());
                if (!test.test(lease)) return false;
                more = cursor.skipTo(Layout.afterAttachments(lease));
            }
            return true;
        }
    }

    public <T> Scan<T> leases(Function<Input, T> reader) {
        return Scan.of(rows.scan(Layout.lease(0), Layout.afterLeases()), row -> Layout.decode(row.value(), reader));
    }

    public <T> T counters(Function<Input, T> reader) {
        byte[] row = rows.get(Layout.counters());
        if (row == null) throw new DamagedStateException("the key-value store lacks its counters", null);
        return Layout.decode(row, reader);
    }
}
