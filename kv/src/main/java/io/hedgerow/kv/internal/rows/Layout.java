package io.hedgerow.kv.internal.rows;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.kv.internal.codec.Input;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.StoreException;
import java.nio.ByteBuffer;
import java.util.function.Function;

/**
 * The keys of the rows. Each begins with its table's number, and numbers in them are big-endian. This is a stored format.
 *
 * <pre>
 * carried     serial number                   a Change: a version that came without an event
 * event       revision, index                 a Change
 * head        key                             the Head of its newest version, if it exists
 * past        key, revision that replaced it  the Head of an older version
 * attachment  lease, key                      nothing
 * lease       id                              its time to live, renewal and age
 * counters                                    written only for a checkpoint
 * </pre>
 *
 * Values lie in the order of time, so an engine seldom moves them, and counting reads none. A put looks up one head. No
 * row marks a deletion, so removing old rows can revive nothing.
 */
@SuppressWarnings("ByteBufferBackingArray") // start() allocates every buffer, at its exact size
public final class Layout {
    private static final byte CARRIED = 0;
    private static final byte EVENT = 1;
    private static final byte HEAD = 2;
    private static final byte PAST = 3;
    private static final byte ATTACHMENT = 4;
    private static final byte LEASE = 5;
    private static final byte COUNTERS = 6;

    /** In a past row a zero in the key is followed by this, and two zeros end the key. So keys keep their order. */
    private static final byte ESCAPE = 1;

    private static final int PAST_SUFFIX_BYTES = 2 + Long.BYTES;

    private Layout() {}

    public static byte[] change(Address address) {
        if (address.index() < 0)
            return start(CARRIED, Long.BYTES).putLong(~address.index()).array();
        return start(EVENT, 2 * Long.BYTES)
                .putLong(address.revision())
                .putLong(address.index())
                .array();
    }

    static byte[] head(Bytes key) {
        return followedBy(start(HEAD, key.length()), key);
    }

    static byte[] endOfHeads(KeyRange range) {
        return range.end() == null ? new byte[] {HEAD + 1} : head(range.end());
    }

    static Bytes keyOfHead(byte[] row) {
        return tail(row, 1);
    }

    public static byte[] past(Bytes key, long replacedAt) {
        int zeros = 0;
        for (int index = 0; index < key.length(); index++) {
            if (key.get(index) == 0) zeros++;
        }
        ByteBuffer row = start(PAST, key.length() + zeros + PAST_SUFFIX_BYTES);
        for (int index = 0; index < key.length(); index++) {
            row.put(key.get(index));
            if (key.get(index) == 0) row.put(ESCAPE);
        }
        return row.putShort((short) 0).putLong(replacedAt).array();
    }

    /** Above every past row of a key, and below those of the next. */
    static byte[] afterPast(Bytes key) {
        return past(key, -1);
    }

    static byte[] endOfPast(KeyRange range) {
        return range.end() == null ? new byte[] {PAST + 1} : past(range.end(), 0);
    }

    static Bytes keyOfPast(byte[] row) {
        ByteBuffer key = ByteBuffer.allocate(row.length);
        for (int index = 1; index < row.length - PAST_SUFFIX_BYTES; index += row[index] == 0 ? 2 : 1)
            key.put(row[index]);
        return Bytes.read(key.flip(), key.limit());
    }

    static byte[] attachment(long lease, Bytes key) {
        return followedBy(start(ATTACHMENT, Long.BYTES + key.length()).putLong(lease), key);
    }

    /** Ids are ordered without their sign, so -1 is the last. */
    static byte[] afterAttachments(long lease) {
        return lease == -1 ? new byte[] {ATTACHMENT + 1} : attachment(lease + 1, Bytes.EMPTY);
    }

    static long leaseOfAttachment(byte[] row) {
        return ByteBuffer.wrap(row).getLong(1);
    }

    static Bytes keyOfAttachment(byte[] row) {
        return tail(row, 1 + Long.BYTES);
    }

    public static byte[] lease(long id) {
        return start(LEASE, Long.BYTES).putLong(id).array();
    }

    static byte[] afterLeases() {
        return new byte[] {LEASE + 1};
    }

    public static byte[] counters() {
        return new byte[] {COUNTERS};
    }

    /** A malformed row is damage. As a refusal it would become one replica's reply. */
    static <T> T decode(byte[] row, Function<Input, T> reader) {
        try {
            return reader.apply(new Input(ByteBuffer.wrap(row)));
        } catch (StoreException malformed) {
            throw new DamagedStateException("a row of the key-value store is malformed", malformed);
        }
    }

    private static ByteBuffer start(byte table, int moreBytes) {
        return ByteBuffer.allocate(1 + moreBytes).put(table);
    }

    private static byte[] followedBy(ByteBuffer row, Bytes key) {
        key.writeTo(row);
        return row.array();
    }

    private static Bytes tail(byte[] row, int from) {
        return Bytes.read(ByteBuffer.wrap(row, from, row.length - from), row.length - from);
    }
}
