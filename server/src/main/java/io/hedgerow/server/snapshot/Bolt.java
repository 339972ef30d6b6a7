package io.hedgerow.server.snapshot;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The layout of bbolt, the B+ tree in which etcd keeps its data. Numbers are little-endian.
 *
 * <pre>
 * page header     id (8), kind (2), count of elements (2), count of further pages (4)
 * leaf element    flags (4), distance to its key (4), length of the key (4), length of the value (4)
 * branch element  distance to its key (4), length of the key (4), id of the child (8)
 * bucket          id of its root (8), a counter (8), and its only leaf if that id is 0
 * </pre>
 *
 * A node is a header, its elements, and then their keys and values. Pages 0 and 1 each hold a {@link Meta}, which leads to
 * a tree whose values are the buckets.
 */
final class Bolt {
    static final int MAGIC = 0xED0CDAED;
    static final int HEADER_BYTES = 16;
    static final int ELEMENT_BYTES = 16;
    static final int BUCKET_BYTES = 16;

    static final short BRANCH = 0x01;
    static final short LEAF = 0x02;
    static final short META = 0x04;
    static final short FREE_LIST = 0x10;

    /** The flag of a leaf's element whose value is a bucket. */
    static final int IS_BUCKET = 0x01;

    private Bolt() {}

    static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** A node of so many pages, filled up to its first element. */
    static ByteBuffer node(long id, short kind, int elements, int pages, int pageBytes) {
        return allocate(pages * pageBytes)
                .putLong(id)
                .putShort(kind)
                .putShort((short) elements)
                .putInt(pages - 1);
    }

    /**
     * What a file's first two pages say of it. The one with the later transaction counts.
     *
     * @param pages how many are in use; the file may be longer
     */
    record Meta(int pageBytes, long root, long freeList, long pages, long transaction) {
        private static final int VERSION = 2;
        private static final int SUMMED_BYTES = 56;
        static final int BYTES = SUMMED_BYTES + Long.BYTES;

        @SuppressWarnings("ByteBufferBackingArray") // node() allocates the buffer, at its exact size
        byte[] page(long id) {
            ByteBuffer page = node(id, META, 0, 1, pageBytes);
            page.putInt(MAGIC).putInt(VERSION).putInt(pageBytes).putInt(0);
            page.putLong(root).putLong(0).putLong(freeList).putLong(pages).putLong(transaction);
            return page.putLong(checksum(page.slice(HEADER_BYTES, SUMMED_BYTES)))
                    .array();
        }

        /** Reads the bytes after a page's header. */
        static Meta read(ByteBuffer in) throws DamagedFileException {
            if (in.getInt(0) != MAGIC || in.getLong(SUMMED_BYTES) != checksum(in))
                throw new DamagedFileException("one of its two headers does not match its checksum");
            if (in.getInt(4) != VERSION)
                throw new DamagedFileException("it has version " + in.getInt(4) + " of bbolt's format, not " + VERSION);
            return new Meta(in.getInt(8), in.getLong(16), in.getLong(32), in.getLong(40), in.getLong(48));
        }

        /** FNV-1a, in 64 bits. */
        private static long checksum(ByteBuffer meta) {
            long hash = 0xcbf29ce484222325L;
            for (int at = 0; at < SUMMED_BYTES; at++) hash = (hash ^ Byte.toUnsignedInt(meta.get(at))) * 0x100000001b3L;
            return hash;
        }
    }
}
