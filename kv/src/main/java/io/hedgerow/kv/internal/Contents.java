package io.hedgerow.kv.internal;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.kv.internal.rows.Address;
import io.hedgerow.kv.internal.rows.Change;
import io.hedgerow.kv.internal.rows.Head;
import io.hedgerow.kv.internal.rows.Scan;
import io.hedgerow.kv.internal.rows.Tables;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Outline;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** Reads of a state that may go over all of it, in memory that does not grow with it. */
public final class Contents {
    private Contents() {}

    /** The first entries in a range, of about a page's size together. */
    public static List<KeyValue> page(State state, KeyRange range) {
        List<KeyValue> page = new ArrayList<>();
        long bytes = 0;
        try (Scan<Head> heads = state.tables().heads(range, Tables.NEWEST)) {
            for (Head head = heads.next(); head != null && bytes < Pages.PAGE_BYTES; head = heads.next()) {
                page.add(state.tables().entry(head));
                bytes += Selection.sizeOf(head, Get.Detail.ENTRIES);
            }
        }
        return page;
    }

    /** Shows every key, and then the deletions of the newest revision. */
    public static void outline(State state, Consumer<Outline> visitor) {
        try (Scan<Head> heads = state.tables().heads(KeyRange.ALL, Tables.NEWEST)) {
            for (Head head = heads.next(); head != null; head = heads.next())
                visitor.accept(new Outline(head.bare(), head.valueLength(), head.index()));
        }
        long newest = state.revision();
        try (Scan<Change> last =
                state.tables().changes(Address.startOf(newest), newest).where(Change::isDeletion)) {
            for (Change deletion = last.next(); deletion != null; deletion = last.next())
                visitor.accept(new Outline(deletion.entry(), 0, deletion.index()));
        }
    }

    public static KeyValue entry(State state, Address address) {
        return state.tables().entry(address);
    }

    /** The keys of a lease, in order. */
    public static List<Bytes> keysOf(State state, long lease, Room room) {
        Tables tables = state.tables();
        Pages<Bytes, Bytes> keys =
                new Pages<>(state.rows(), room, key -> key, first -> () -> tables.attached(lease, first));
        try (Scan<Bytes> attached = tables.attached(lease, Bytes.EMPTY)) {
            for (Bytes key = attached.next(); key != null; key = attached.next())
                keys.add(key, key, (long) Pages.ENTRY_BYTES + key.length());
        }
        return keys.build();
    }

    /** A CRC32C of the keys at a revision. At the newest, it also checks the rows against the digest that replicas compare. */
    public static int hash(State state, long revision) {
        long at = state.readAt(revision);
        CRC32C hash = new CRC32C();
        ByteBuffer numbers = ByteBuffer.allocate(2 * Integer.BYTES + 4 * Long.BYTES);
        long digest = 0;
        try (Scan<Head> heads = state.tables().heads(KeyRange.ALL, at)) {
            for (Head head = heads.next(); head != null; head = heads.next()) {
                KeyValue entry = state.tables().entry(head);
                numbers.clear()
                        .putInt(entry.key().length())
                        .putInt(entry.value().length());
                numbers.putLong(entry.createRevision()).putLong(entry.modRevision());
                hash.update(
                        numbers.putLong(entry.version()).putLong(entry.lease()).flip());
                entry.key().addTo(hash);
                entry.value().addTo(hash);
                digest += Hashes.of(entry);
            }
        }
        if (at == Tables.NEWEST) requireDigest(state, digest);
        return (int) hash.getValue();
    }

    /** Checks the sum of the hashes of all the keys, as they were just read. */
    static void requireDigest(State state, long ofKeys) {
        long digest = ofKeys;
        for (LeaseState lease : state.leases()) digest += Hashes.of(lease);
        if (digest != state.counters().contentHash)
            throw new DamagedStateException("the key-value store's rows do not match its digest", null);
    }
}
