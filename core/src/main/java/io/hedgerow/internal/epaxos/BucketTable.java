package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.Arrays;

/**
 * For each bucket, the highest instance of one row that has named it. It takes memory only for the buckets in use, and
 * half a megabyte if all are.
 */
final class BucketTable {
    private static final int BUCKET_BITS = 16;
    private static final int FIRST_CAPACITY = 16;
    private static final long[] NO_CELLS = {};

    /** Each holds a number above its bucket, or 0. Buckets are hashes already, so each starts probing at itself. */
    private long[] cells = NO_CELLS;

    private int size;

    long get(int bucket) {
        return size == 0 ? 0 : cells[find(bucket)] >>> BUCKET_BITS;
    }

    void put(int bucket, long number) {
        // At full capacity every bucket has its own cell, so nothing is ever probed.
        if (cells.length < Buckets.COUNT && size >= cells.length / 4 * 3) grow();
        int index = find(bucket);
        if (cells[index] == 0) size++;
        cells[index] = number << BUCKET_BITS | bucket;
    }

    void clear() {
        cells = NO_CELLS;
        size = 0;
    }

    void read(Decoder in) {
        for (int left = in.length(); left > 0; left--) {
            int bucket = in.u8() << Byte.SIZE | in.u8();
            put(bucket, Math.max(1, InstanceId.readNumber(in)));
        }
    }

    /** In the order of the buckets, so that equal tables are written alike however they were filled. */
    void write(Encoder out) {
        out.varint(size);
        Arrays.stream(cells)
                .filter(cell -> cell != 0)
                .mapToInt(BucketTable::bucketOf)
                .sorted()
                .forEach(bucket -> out.u8(bucket >>> Byte.SIZE).u8(bucket).varint(get(bucket)));
    }

    private int find(int bucket) {
        int mask = cells.length - 1;
        int index = bucket & mask;
        while (cells[index] != 0 && bucketOf(cells[index]) != bucket) index = (index + 1) & mask;
        return index;
    }

    private void grow() {
        long[] before = cells;
        cells = new long[Math.max(FIRST_CAPACITY, 2 * before.length)];
        for (long cell : before) {
            if (cell != 0) cells[find(bucketOf(cell))] = cell;
        }
    }

    private static int bucketOf(long cell) {
        return (int) (cell & (Buckets.COUNT - 1));
    }
}
