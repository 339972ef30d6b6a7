package io.hedgerow.rocksdb;

import io.hedgerow.api.DamagedStateException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A machine's state: a view of its database, the changes that commands have made since, and the digest of both together.
 * It belongs to the apply thread.
 */
final class Batch {
    /** More changes than this go to the database before the batch ends, so that the heap need not hold them. */
    private static final long MAX_PENDING_BYTES = 4 << 20;

    private static final int ENTRY_OVERHEAD = 96;
    private static final int PROGRESS_BYTES = 2 * Long.BYTES;

    private final Database database;
    private final NavigableMap<byte[], Optional<byte[]>> pending = new TreeMap<>(Arrays::compareUnsigned);
    private long pendingBytes;
    private View view;
    private long position;
    private long digest;
    private boolean ended = true;

    Batch(Database database) {
        this.database = database;
        view = database.freeze();
        byte[] progress = view.get(Keys.progress());
        if (progress == null) return;
        if (progress.length != PROGRESS_BYTES) throw new DamagedStateException("the position is unreadable", null);
        ByteBuffer numbers = ByteBuffer.wrap(progress);
        position = numbers.getLong();
        digest = numbers.getLong();
    }

    long position() {
        return position;
    }

    /** The sum of a hash of each row. */
    long digest() {
        return digest;
    }

    /** Whether the database holds exactly the state at {@link #position}. */
    boolean ended() {
        return ended;
    }

    View view() {
        return view;
    }

    /** By the user's keys. An empty value is a deletion. */
    NavigableMap<byte[], Optional<byte[]>> pending() {
        return pending;
    }

    /** Takes over the arrays. */
    void change(byte[] key, byte @Nullable [] old, byte @Nullable [] value) {
        ended = false;
        digest += hash(key, value) - hash(key, old);
        pending.put(key, Optional.ofNullable(value));
        pendingBytes += ENTRY_OVERHEAD + key.length + (value == null ? 0 : value.length);
    }

    boolean isLarge() {
        return pendingBytes > MAX_PENDING_BYTES;
    }

    /** Moves the pending changes to the database. It replaces the view, and so ends the scans of it. */
    void writePending() {
        if (!pending.isEmpty()) write(new ArrayList<>());
    }

    void end(long lastPosition) {
        position = lastPosition;
        List<Change> changes = new ArrayList<>(pending.size() + 1);
        byte[] progress = ByteBuffer.allocate(PROGRESS_BYTES)
                .putLong(position)
                .putLong(digest)
                .array();
        changes.add(new Change(Keys.progress(), progress));
        write(changes);
        ended = true;
    }

    void clear() {
        ended = false;
        database.clear();
        digest = 0;
        forgetPending();
    }

    private void write(List<Change> changes) {
        pending.forEach((key, value) -> changes.add(new Change(Keys.stored(key), value.orElse(null))));
        database.write(changes);
        forgetPending();
    }

    private void forgetPending() {
        pending.clear();
        pendingBytes = 0;
        view.close();
        view = database.freeze();
    }

    /** Two checksums that processors compute in hardware, mixed so that changes to different rows do not cancel. */
    private static long hash(byte[] key, byte @Nullable [] value) {
        if (value == null) return 0;
        CRC32C high = new CRC32C();
        high.update(key);
        high.update(value);
        CRC32 low = new CRC32();
        low.update(key);
        low.update(value);
        return mix(mix(high.getValue() << Integer.SIZE | low.getValue()) + key.length + 1);
    }

    /** The finalizer of SplitMix64. */
    private static long mix(long bits) {
        long mixed = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
        return mixed ^ (mixed >>> 31);
    }
}
