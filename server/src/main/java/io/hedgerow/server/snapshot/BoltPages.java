package io.hedgerow.server.snapshot;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SortedMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lays sorted rows out as the nodes of a {@link Bolt} file, in the file's order: every node comes after its children, so
 * only one is open at each level. Laying out reads no value.
 *
 * <p>A file begins with its {@link #head}, which names its last node. So a writer lays it out twice: once to learn the
 * head, and once to write the nodes.
 */
@SuppressWarnings("ByteBufferBackingArray") // Bolt.node allocates every buffer, at its exact size
final class BoltPages {
    private static final int PAGE_BYTES = 4096;
    private static final int FREE_LIST_PAGE = 2;

    /** bbolt panics when it deletes beneath a branch that has only one child. */
    private static final int FEWEST_CHILDREN = 2;

    /** A leaf grows by another page sooner than leave more than one part in so many empty. */
    private static final int TOLERATED_WASTE = 8;

    /** A key, and a value that is not made until its node is written. */
    record Row(byte[] key, int valueBytes, Supplier<ByteString> value) {
        static Row of(byte[] key, ByteString value) {
            return new Row(key, value.size(), () -> value);
        }

        private int bytes() {
            return Bolt.ELEMENT_BYTES + key.length + valueBytes;
        }
    }

    private record Child(byte[] firstKey, long id) {
        int bytes() {
            return Bolt.ELEMENT_BYTES + firstKey.length;
        }
    }

    private final Iterator<Map.Entry<String, Iterable<Row>>> buckets;
    private final List<Row> directory = new ArrayList<>();
    private final Queue<Supplier<byte[]>> ready = new ArrayDeque<>();
    private @Nullable Tree tree;
    private long nextId = FREE_LIST_PAGE + 1;
    private long root;
    private int mostPages;

    /** Takes the rows of each bucket, in the order of their keys. */
    BoltPages(SortedMap<String, Iterable<Row>> buckets) {
        this.buckets = buckets.entrySet().iterator();
    }

    /** What makes the next node's bytes, or null after the last. */
    @Nullable
    Supplier<byte[]> next() {
        while (ready.isEmpty() && root == 0) {
            if (tree != null) {
                if (!tree.grow()) tree = null;
            } else if (buckets.hasNext()) {
                Map.Entry<String, Iterable<Row>> bucket = buckets.next();
                tree = new Tree(bucket.getKey(), bucket.getValue().iterator());
            } else {
                root = leaf(directory, Bolt.IS_BUCKET);
            }
        }
        return ready.poll();
    }

    /** The pages before the first node. They are known only after the last. */
    ByteString head() {
        return ByteString.copyFrom(List.of(
                ByteString.copyFrom(new Bolt.Meta(PAGE_BYTES, root, FREE_LIST_PAGE, nextId, 0).page(0)),
                ByteString.copyFrom(new Bolt.Meta(PAGE_BYTES, root, FREE_LIST_PAGE, nextId, 1).page(1)),
                ByteString.copyFrom(Bolt.node(FREE_LIST_PAGE, Bolt.FREE_LIST, 0, 1, PAGE_BYTES)
                        .clear())));
    }

    /** The size of the file so far, with its head. */
    long bytes() {
        return nextId * PAGE_BYTES;
    }

    long largestNodeBytes() {
        return (long) mostPages * PAGE_BYTES;
    }

    private long leaf(List<Row> rows, int flags) {
        int pages = pagesFor(rows.stream().mapToInt(Row::bytes).sum());
        long id = allocate(pages);
        ready.add(() -> {
            ByteBuffer node = Bolt.node(id, Bolt.LEAF, rows.size(), pages, PAGE_BYTES);
            ByteBuffer data = node.duplicate().position(Bolt.HEADER_BYTES + rows.size() * Bolt.ELEMENT_BYTES);
            for (Row row : rows) {
                ByteString value = row.value().get();
                if (value.size() != row.valueBytes())
                    throw new IllegalStateException("a row has " + value.size() + " bytes, not " + row.valueBytes());
                int distance = data.position() - node.position();
                node.putInt(flags).putInt(distance).putInt(row.key().length).putInt(value.size());
                value.copyTo(data.put(row.key()));
            }
            return node.array();
        });
        return id;
    }

    private long branch(List<Child> children) {
        int pages = pagesFor(children.stream().mapToInt(Child::bytes).sum());
        long id = allocate(pages);
        ready.add(() -> {
            ByteBuffer node = Bolt.node(id, Bolt.BRANCH, children.size(), pages, PAGE_BYTES);
            ByteBuffer data = node.duplicate().position(Bolt.HEADER_BYTES + children.size() * Bolt.ELEMENT_BYTES);
            for (Child child : children) {
                int distance = data.position() - node.position();
                node.putInt(distance).putInt(child.firstKey().length).putLong(child.id());
                data.put(child.firstKey());
            }
            return node.array();
        });
        return id;
    }

    private long allocate(int pages) {
        mostPages = Math.max(mostPages, pages);
        nextId += pages;
        return nextId - pages;
    }

    private static int pagesFor(int contentBytes) {
        return (Bolt.HEADER_BYTES + contentBytes + PAGE_BYTES - 1) / PAGE_BYTES;
    }

    /** The bucket that is being laid out. */
    private final class Tree {
        private final String name;
        private final Iterator<Row> rows;
        private final Level aboveLeaves = new Level();
        private List<Row> open = new ArrayList<>();
        private int openBytes;

        Tree(String name, Iterator<Row> rows) {
            this.name = name;
            this.rows = rows;
        }

        /** Takes one more row, or ends the tree and returns false. */
        boolean grow() {
            if (!rows.hasNext()) {
                closeLeaf();
                ByteBuffer bucket = Bolt.allocate(Bolt.BUCKET_BYTES).putLong(0, aboveLeaves.finish());
                directory.add(Row.of(name.getBytes(StandardCharsets.US_ASCII), ByteString.copyFrom(bucket)));
                return false;
            }
            Row row = rows.next();
            int room = pagesFor(openBytes) * PAGE_BYTES;
            int empty = room - Bolt.HEADER_BYTES - openBytes;
            if (row.bytes() > empty && empty <= room / TOLERATED_WASTE) closeLeaf();
            open.add(row);
            openBytes += row.bytes();
            return true;
        }

        /** Only the root of an empty bucket has no rows. */
        private void closeLeaf() {
            aboveLeaves.add(new Child(open.isEmpty() ? new byte[0] : open.get(0).key(), leaf(open, 0)));
            open = new ArrayList<>();
            openBytes = 0;
        }
    }

    /** The nodes of one height that have no parent yet. */
    private final class Level {
        private final List<Child> children = new ArrayList<>();
        private @Nullable Level above;

        void add(Child child) {
            children.add(child);
            // Some are held back, so that the level's last branch has enough too.
            int spare = children.size() - FEWEST_CHILDREN;
            if (spare >= FEWEST_CHILDREN
                    && pagesFor(children.stream().mapToInt(Child::bytes).sum()) > 1) adopt(spare);
        }

        /** Returns the id of the tree's root. */
        long finish() {
            if (above == null && children.size() == 1) return children.get(0).id();
            return adopt(children.size()).finish();
        }

        /** Gives the first so many a parent, and returns that parent's level. */
        private Level adopt(int count) {
            List<Child> first = List.copyOf(children.subList(0, count));
            children.subList(0, count).clear();
            if (above == null) above = new Level();
            above.add(new Child(first.get(0).firstKey(), branch(first)));
            return above;
        }
    }
}
