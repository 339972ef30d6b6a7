package io.hedgerow.sim.internal.world;

import java.io.EOFException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * A file's sectors, twice: as the page cache has them, and as the platter has them. The two share a sector until it is
 * written, and all files share the one that holds zeros.
 */
final class Inode {
    static final int SECTOR = 512;

    private static final byte[] ZEROS = new byte[SECTOR];

    /** What tells this file from a copy of it. */
    final long identity;

    private final BitSet dirty = new BitSet();
    private final List<byte[]> cached = new ArrayList<>();
    private final List<byte[]> durable = new ArrayList<>();
    private int size;
    private int durableSize;
    private int unsyncedFrom = Integer.MAX_VALUE;
    private int lastSyncFrom;
    private int previousSyncFrom;
    private int unsyncedTo;
    private int lastSyncTo;

    /** What reads see now, all of it synced. */
    Inode copy(long newIdentity) {
        Inode copy = new Inode(newIdentity);
        for (int sector = 0; sector < cached.size(); sector++) {
            byte[] bytes = cached.get(sector);
            copy.cached.add(bytes == durable.get(sector) || bytes == ZEROS ? bytes : bytes.clone());
        }
        copy.durable.addAll(copy.cached);
        copy.size = size;
        copy.durableSize = size;
        copy.previousSyncFrom = settledSize();
        copy.lastSyncFrom = lastSyncFrom;
        copy.lastSyncTo = lastSyncTo;
        return copy;
    }

    Inode(long identity) {
        this.identity = identity;
    }

    int size() {
        return size;
    }

    void read(ByteBuffer into, long offset) throws EOFException {
        if (offset + into.remaining() > size) throw new EOFException("the file ends at byte " + size);
        copyTo(into, (int) offset);
    }

    void write(ByteBuffer from, int offset, int length) {
        if (length == 0) return;
        int end = Math.addExact(offset, length);
        while ((long) cached.size() * SECTOR < end) {
            cached.add(ZEROS);
            durable.add(ZEROS);
        }
        for (int at = offset; at < end; ) {
            int part = Math.min(end - at, SECTOR - at % SECTOR);
            if (part == SECTOR && skipZeros(from)) cached.set(at / SECTOR, ZEROS);
            else from.get(writable(at / SECTOR), at % SECTOR, part);
            at += part;
        }
        if (offset >= SECTOR) unsyncedFrom = Math.min(offset, unsyncedFrom); // the first sector is a header
        if (offset >= SECTOR) unsyncedTo = Math.max(end, unsyncedTo);
        size = Math.max(size, end);
        dirty.set(offset / SECTOR, (end - 1) / SECTOR + 1);
    }

    boolean hasGrown() {
        return size != durableSize;
    }

    void sync() {
        for (int sector = dirty.nextSetBit(0); sector >= 0; sector = dirty.nextSetBit(sector + 1)) {
            durable.set(sector, cached.get(sector));
        }
        dirty.clear();
        durableSize = size;
        if (unsyncedFrom == Integer.MAX_VALUE) return;
        previousSyncFrom = lastSyncFrom;
        lastSyncFrom = unsyncedFrom;
        lastSyncTo = unsyncedTo;
        unsyncedFrom = Integer.MAX_VALUE;
        unsyncedTo = 0;
    }

    /** Each unsynced sector reaches the platter with the given chance. The others never will, though reads see them. */
    void writeBackSome(RandomGenerator random, double chance) {
        for (int sector = dirty.nextSetBit(0); sector >= 0; sector = dirty.nextSetBit(sector + 1)) {
            if (random.nextDouble() >= chance) continue;
            durable.set(sector, cached.get(sector));
            durableSize = Math.max(durableSize, Math.min(size, (sector + 1) * SECTOR));
        }
        if (random.nextDouble() < chance) durableSize = size;
        dirty.clear();
    }

    /** Forgets the cache, and returns whether it held anything that the platter does not. */
    boolean dropCache() {
        boolean differed = size != durableSize || !cached.equals(durable);
        Collections.copy(cached, durable);
        size = durableSize;
        return differed;
    }

    /** Where the last two syncs began: in a file that is appended to, later syncs vouch for all before this. */
    int settledSize() {
        return Math.min(Math.min(size, unsyncedFrom), Math.min(previousSyncFrom, lastSyncFrom));
    }

    /** A byte that the last sync saved, past the header and not zero as padding is; -1 if there is none. */
    int pickInLastSync(RandomGenerator random) {
        int[] offsets = IntStream.range(lastSyncFrom, Math.min(size, lastSyncTo))
                .filter(offset -> cached.get(offset / SECTOR)[offset % SECTOR] != 0)
                .toArray();
        return offsets.length == 0 ? -1 : offsets[random.nextInt(offsets.length)];
    }

    void flip(int offset, int bit) {
        Objects.checkIndex(offset, size);
        for (List<byte[]> sectors : List.of(cached, durable)) {
            byte[] flipped = sectors.get(offset / SECTOR).clone();
            flipped[offset % SECTOR] ^= (byte) (1 << bit);
            sectors.set(offset / SECTOR, flipped);
        }
    }

    byte[] content() {
        ByteBuffer all = ByteBuffer.allocate(size);
        copyTo(all, 0);
        return all.array();
    }

    private void copyTo(ByteBuffer into, int offset) {
        for (int at = offset; into.hasRemaining(); ) {
            int part = Math.min(into.remaining(), SECTOR - at % SECTOR);
            into.put(cached.get(at / SECTOR), at % SECTOR, part);
            at += part;
        }
    }

    private static boolean skipZeros(ByteBuffer from) {
        boolean zeros = from.slice(from.position(), SECTOR).equals(ByteBuffer.wrap(ZEROS));
        if (zeros) from.position(from.position() + SECTOR);
        return zeros;
    }

    private byte[] writable(int sector) {
        byte[] bytes = cached.get(sector);
        if (bytes == ZEROS || bytes == durable.get(sector)) cached.set(sector, bytes.clone());
        return cached.get(sector);
    }
}
