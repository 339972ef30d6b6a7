package io.hedgerow.sim.world;

import java.io.EOFException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.random.RandomGenerator;

/** A file's content, twice: as the page cache has it, and as the platter has it. */
final class Inode {
    static final int SECTOR = 512;

    private final BitSet dirty = new BitSet();
    private byte[] cached = new byte[0];
    private byte[] durable = new byte[0];
    private int size;
    private int durableSize;
    private int unsyncedFrom = Integer.MAX_VALUE;
    private int lastSyncFrom;
    private int previousSyncFrom;

    int size() {
        return size;
    }

    void read(ByteBuffer into, long offset) throws EOFException {
        if (offset + into.remaining() > size) throw new EOFException("the file ends at byte " + size);
        into.put(cached, (int) offset, into.remaining());
    }

    void write(ByteBuffer from, int offset, int length) {
        if (length == 0) return;
        int end = Math.addExact(offset, length);
        if (end > cached.length) {
            int capacity = Math.max(cached.length * 2, (end + SECTOR - 1) / SECTOR * SECTOR);
            cached = Arrays.copyOf(cached, capacity);
            durable = Arrays.copyOf(durable, capacity);
        }
        from.get(cached, offset, length);
        if (offset >= SECTOR) unsyncedFrom = Math.min(offset, unsyncedFrom); // the first sector is a header
        size = Math.max(size, end);
        dirty.set(offset / SECTOR, (end - 1) / SECTOR + 1);
    }

    void sync() {

        for (int first = dirty.nextSetBit(0); first >= 0; ) {
            int end = dirty.nextClearBit(first);
            System.arraycopy(cached, first * SECTOR, durable, first * SECTOR, (end - first) * SECTOR);
            first = dirty.nextSetBit(end);
        }
        dirty.clear();
        durableSize = size;
        if (unsyncedFrom == Integer.MAX_VALUE) return;
        previousSyncFrom = lastSyncFrom;
        lastSyncFrom = unsyncedFrom;
        unsyncedFrom = Integer.MAX_VALUE;
    }

    /** Each unsynced sector reaches the platter with the given chance. The others never will, though reads see them. */
    void writeBackSome(RandomGenerator random, double chance) {
        for (int sector = dirty.nextSetBit(0); sector >= 0; sector = dirty.nextSetBit(sector + 1)) {
            if (random.nextDouble() >= chance) continue;
            System.arraycopy(cached, sector * SECTOR, durable, sector * SECTOR, SECTOR);
            durableSize = Math.max(durableSize, Math.min(size, (sector + 1) * SECTOR));
        }
        if (random.nextDouble() < chance) durableSize = size;
        dirty.clear();
    }

    /** Forgets the cache, and returns whether it held anything that the platter does not. */
    boolean dropCache() {
        boolean differed = size != durableSize || !Arrays.equals(cached, durable);
        if (differed) System.arraycopy(durable, 0, cached, 0, durable.length);
        size = durableSize;
        return differed;
    }

    /** Where the last two syncs began: in a file that is appended to, later syncs vouch for all before this. */
    int settledSize() {
        return Math.min(Math.min(size, unsyncedFrom), Math.min(previousSyncFrom, lastSyncFrom));
    }

    void flip(int offset, int bit) {
        Objects.checkIndex(offset, size);
        cached[offset] ^= (byte) (1 << bit);
        durable[offset] ^= (byte) (1 << bit);
    }

    byte[] content() {
        return Arrays.copyOf(cached, size);
    }
}
