package io.hedgerow.rocksdb;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Cache;
import org.rocksdb.LRUCache;
import org.rocksdb.WriteBufferManager;

/**
 * A budget of memory outside the heap, which any number of machines share. It covers what RocksDB has read, its indexes and
 * filters, and the writes that are not yet in files, which get up to half. It holds nothing while no machine is open.
 */
public final class RocksMemory {
    private static final long MIN_BYTES = 8L << 20;
    private static final RocksMemory SHARED = new RocksMemory(Long.getLong("hedgerow.rocksdb.memoryMiB", 256) << 20);

    /** What a row takes in a write buffer beside its key and value, roughly. */
    private static final int ROW_OVERHEAD = 32;

    private static final int CHECKS_PER_BUDGET = 64;
    private static final int MAX_CACHE_SHARD_BITS = 3;
    private static final long MIN_CACHE_SHARD_BYTES = 32L << 20;
    private static final double SHARE_FOR_INDEXES = 0.5;

    private final long bytes;
    private final Set<Buffers> users = ConcurrentHashMap.newKeySet();
    private final AtomicLong writtenSinceCheck = new AtomicLong();
    private @Nullable Share share;
    private int borrowers;

    /** The native objects that databases are opened with. */
    record Share(Cache cache, WriteBufferManager writeBuffers) {}

    /** A database's write buffers. Any thread may call, and nothing throws: a database reports its own troubles. */
    interface Buffers {
        /** The bytes in the buffers that take writes, and, if asked, in those that are being written out. */
        long bufferedBytes(boolean alsoFlushing);

        void flushBuffers(boolean wait);
    }

    private RocksMemory(long bytes) {
        this.bytes = Math.max(MIN_BYTES, bytes);
    }

    /** The budget of machines that name none: 256 MiB, or the system property {@code hedgerow.rocksdb.memoryMiB}. */
    public static RocksMemory shared() {
        return SHARED;
    }

    /** A new budget, of at least 8 MiB. */
    public static RocksMemory ofBytes(long bytes) {
        if (bytes < MIN_BYTES)
            throw new IllegalArgumentException("RocksDB needs 8 MiB or more, not " + bytes + " bytes");
        return new RocksMemory(bytes);
    }

    public long limitBytes() {
        return bytes;
    }

    public synchronized long usedBytes() {
        return share == null ? 0 : share.cache().getUsage();
    }

    synchronized Share borrow() {
        if (share == null) {
            Cache cache = new LRUCache(bytes, cacheShardBits(), false, SHARE_FOR_INDEXES);
            // With no limit, the manager only charges the buffers to the cache. With one it would flush the database
            // that is being written, in ever smaller files, while idle ones kept the memory.
            share = new Share(cache, new WriteBufferManager(0, cache));
        }
        borrowers++;
        return share;
    }

    /**
     * Each shard of the cache keeps to its own part of the budget. The write buffers are charged to shards at random, in
     * pieces of 256 KiB that cannot be evicted, so a small shard would overflow while the others stayed full.
     */
    private int cacheShardBits() {
        int bits = 0;
        while (bits < MAX_CACHE_SHARD_BITS && bytes >> (bits + 1) >= MIN_CACHE_SHARD_BYTES) bits++;
        return bits;
    }

    synchronized void giveBack() {
        if (--borrowers > 0 || share == null) return;
        share.writeBuffers().close();
        share.cache().close();
        share = null;
    }

    void watch(Buffers buffers) {
        users.add(buffers);
    }

    void forget(Buffers buffers) {
        users.remove(buffers);
    }

    /** Follows each write. It waits only if the disk is so far behind that the buffers have outgrown their half. */
    void wrote(int rows, long rowBytes) {
        if (writtenSinceCheck.addAndGet(rowBytes + (long) rows * ROW_OVERHEAD) < bytes / CHECKS_PER_BUDGET) return;
        writtenSinceCheck.set(0);
        flushLargestIfOver(bytes / 4, false);
        flushLargestIfOver(bytes / 2, true);
    }

    private void flushLargestIfOver(long limit, boolean wait) {
        Buffers largest = null;
        long most = 0;
        long total = 0;
        for (Buffers user : users) {
            long held = user.bufferedBytes(wait);
            total += held;
            if (held > most) {
                most = held;
                largest = user;
            }
        }
        if (largest != null && total > limit) largest.flushBuffers(wait);
    }
}
