package io.hedgerow.server.snapshot;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * Reads the buckets of a {@link Bolt} file. It trusts no number in the file: a walk reads each page at most once, and
 * allocates nothing that the file does not hold.
 */
final class BoltReader {
    private static final int SMALLEST_PAGE = 512;
    private static final int LARGEST_PAGE = 1 << 20;
    private static final int DEEPEST_TREE = 64;

    /** Well above the largest write that a server takes. */
    private static final int LARGEST_ROW = 256 << 20;

    /** Takes a bucket's rows in the order of their keys. */
    interface Visitor {
        void accept(byte[] key, ByteBuffer value) throws IOException;
    }

    private final FileChannel file;
    private final Bolt.Meta meta;
    private final Map<String, ByteBuffer> buckets = new HashMap<>();

    /** Reads a database that takes the first {@code bytes} of a file. */
    BoltReader(FileChannel file, long bytes) throws IOException {
        this.file = file;
        // bbolt would fall back on the other header, and so silently lose the last transaction.
        Bolt.Meta first = Bolt.Meta.read(read(Bolt.HEADER_BYTES, Bolt.Meta.BYTES));
        int pageBytes = first.pageBytes();
        if (pageBytes < SMALLEST_PAGE || pageBytes > LARGEST_PAGE)
            throw new DamagedFileException("it claims pages of " + pageBytes + " bytes");
        Bolt.Meta second = Bolt.Meta.read(read((long) pageBytes + Bolt.HEADER_BYTES, Bolt.Meta.BYTES));
        if (second.pageBytes() != pageBytes) throw new DamagedFileException("its two headers disagree");
        meta = Long.compareUnsigned(first.transaction(), second.transaction()) >= 0 ? first : second;
        long present = Math.min(bytes / pageBytes, Integer.MAX_VALUE);
        if (Long.compareUnsigned(meta.pages(), present) > 0)
            throw new DamagedFileException(
                    "it has " + present + " of its " + Long.toUnsignedString(meta.pages()) + " pages");
        new Walk(Bolt.IS_BUCKET, (name, bucket) -> buckets.put(new String(name, StandardCharsets.ISO_8859_1), bucket))
                .page(meta.root(), 0);
    }

    boolean has(String bucket) {
        return buckets.containsKey(bucket);
    }

    /** A bucket that is absent has no rows. */
    void forEach(String name, Visitor visitor) throws IOException {
        ByteBuffer bucket = buckets.get(name);
        if (bucket == null) return;
        if (bucket.limit() < Bolt.BUCKET_BYTES) throw new DamagedFileException("its bucket '" + name + "' has no root");
        Walk walk = new Walk(0, visitor);
        long root = bucket.getLong(0);
        if (root != 0) {
            walk.page(root, 0);
            return;
        }
        int bytes = bucket.limit() - Bolt.BUCKET_BYTES;
        walk.node(new Node("its bucket '" + name + "'", part(bucket, Bolt.BUCKET_BYTES, bytes), 0, bytes), 0);
    }

    private ByteBuffer read(long position, int length) throws IOException {
        ByteBuffer bytes = Bolt.allocate(length);
        while (bytes.hasRemaining()) {
            if (file.read(bytes, position + bytes.position()) < 0) throw new DamagedFileException("it ends too soon");
        }
        return bytes.flip();
    }

    private static ByteBuffer part(ByteBuffer whole, int from, int length) {
        return whole.slice(from, length).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** A node, of which only the start is in memory. */
    private final class Node {
        private final String name;
        private final ByteBuffer start;
        private final long position;
        private final long bytes;

        Node(String name, ByteBuffer start, long position, long bytes) {
            this.name = name;
            this.start = start;
            this.position = position;
            this.bytes = bytes;
        }

        ByteBuffer slice(long from, long length) throws IOException {
            if (from + length > bytes) throw damaged("points beyond its own end");
            if (length > LARGEST_ROW) throw damaged("claims a row of " + length + " bytes");
            return from + length <= start.limit()
                    ? part(start, (int) from, (int) length)
                    : read(position + from, (int) length);
        }

        DamagedFileException damaged(String how) {
            return new DamagedFileException(name + " " + how);
        }
    }

    /** One pass over one tree. */
    private final class Walk {
        private final int expectedFlags;
        private final Visitor visitor;
        private final BitSet visited = new BitSet();
        private byte[] lastKey = new byte[0];

        Walk(int expectedFlags, Visitor visitor) {
            this.expectedFlags = expectedFlags;
            this.visitor = visitor;
        }

        void page(long id, int depth) throws IOException {
            String name = "its page " + Long.toUnsignedString(id);
            if (id < 2 || id >= meta.pages()) throw new DamagedFileException(name + " is linked to but does not exist");
            long position = id * meta.pageBytes();
            ByteBuffer start = read(position, meta.pageBytes());
            long pages = 1 + Integer.toUnsignedLong(start.getInt(12));
            Node node = new Node(name, start, position, pages * meta.pageBytes());
            if (start.getLong(0) != id) throw node.damaged("has been overwritten");
            if (id + pages > meta.pages()) throw node.damaged("runs beyond the end of the file");
            if (!visited.get((int) id, (int) (id + pages)).isEmpty())
                throw node.damaged("is reached twice, as in a cycle");
            if (depth > DEEPEST_TREE) throw node.damaged("lies deeper than any tree goes");
            visited.set((int) id, (int) (id + pages));
            node(node, depth);
        }

        void node(Node node, int depth) throws IOException {
            ByteBuffer header = node.slice(0, Bolt.HEADER_BYTES);
            short kind = header.getShort(8);
            int count = Short.toUnsignedInt(header.getShort(10));
            if (kind != Bolt.LEAF && kind != Bolt.BRANCH) throw node.damaged("is neither a leaf nor a branch");
            if (count == 0 && kind == Bolt.BRANCH) throw node.damaged("is a branch with no children");
            ByteBuffer elements = node.slice(Bolt.HEADER_BYTES, (long) count * Bolt.ELEMENT_BYTES);
            long free = (long) Bolt.HEADER_BYTES + elements.limit();
            for (int at = 0; at < elements.limit(); at += Bolt.ELEMENT_BYTES) {
                if (kind == Bolt.BRANCH) page(elements.getLong(at + 8), depth + 1);
                else free = row(node, part(elements, at, Bolt.ELEMENT_BYTES), Bolt.HEADER_BYTES + at, free);
            }
        }

        /** Visits a row, which must begin where the one before it ended, and returns its own end. */
        private long row(Node leaf, ByteBuffer element, int elementAt, long expectedAt) throws IOException {
            if (element.getInt(0) != expectedFlags) throw leaf.damaged("has a row of the wrong kind");
            long from = elementAt + Integer.toUnsignedLong(element.getInt(4));
            if (from != expectedAt) throw leaf.damaged("has a row out of place");
            long keyBytes = Integer.toUnsignedLong(element.getInt(8));
            ByteBuffer row = leaf.slice(from, keyBytes + Integer.toUnsignedLong(element.getInt(12)));
            byte[] key = new byte[(int) keyBytes];
            row.get(0, key);
            if (Arrays.compareUnsigned(lastKey, key) >= 0) throw leaf.damaged("has keys out of order");
            lastKey = key;
            visitor.accept(key, part(row, key.length, row.limit() - key.length));
            return from + row.limit();
        }
    }
}
