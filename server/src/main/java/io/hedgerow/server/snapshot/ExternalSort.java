package io.hedgerow.server.snapshot;

import io.hedgerow.files.FileErrors;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Any number of items in order, in about 1.5 MiB of memory. Those that do not fit go to a {@link ScratchFile} in sorted
 * runs, which each iterator merges. An iterator throws {@link UncheckedIOException} if it cannot read them.
 */
final class ExternalSort implements Iterable<ExternalSort.Item>, AutoCloseable {
    static final int RUN_ITEMS = 1 << 15;
    private static final int ITEM_BYTES = 3 * Long.BYTES;

    /** Three numbers, which are compared in turn. */
    record Item(long first, long second, long third) implements Comparable<Item> {
        @Override
        public int compareTo(Item other) {
            if (first != other.first) return Long.compare(first, other.first);
            return second != other.second ? Long.compare(second, other.second) : Long.compare(third, other.third);
        }
    }

    /** Gives all the items, as often as it is asked. */
    interface Source {
        void giveTo(Consumer<Item> sink) throws IOException;
    }

    private final Path directory;
    private final List<Item> unwritten = new ArrayList<>();
    private @Nullable FileChannel file;
    private long written;

    private ExternalSort(Path directory) {
        this.directory = directory;
    }

    /** Sorts in the first of the directories that has room: a backup is wanted most when a disk is full. */
    static ExternalSort of(Source source, List<Path> directories) throws IOException {
        List<String> failures = new ArrayList<>();
        for (Path directory : directories) {
            ExternalSort sort = new ExternalSort(directory);
            boolean filled = false;
            try {
                source.giveTo(sort::add);
                sort.endInput();
                filled = true;
                return sort;
            } catch (UncheckedIOException unwritable) {
                failures.add(directory + " (" + FileErrors.reason(Objects.requireNonNull(unwritable.getCause())) + ")");
            } finally {
                if (!filled) sort.close();
            }
        }
        throw new IOException("cannot write a scratch file in " + String.join(" or ", failures));
    }

    private void add(Item item) {
        if (unwritten.size() == RUN_ITEMS) writeRun();
        unwritten.add(item);
    }

    private void endInput() {
        if (file == null) unwritten.sort(null);
        else writeRun();
    }

    private void writeRun() {
        unwritten.sort(null);
        ByteBuffer block = ByteBuffer.allocate(ITEM_BYTES * RUN_ITEMS / 16);
        try {
            if (file == null) file = ScratchFile.open(directory);
            for (Item item : unwritten) {
                if (!block.hasRemaining()) write(block, file);
                block.putLong(item.first).putLong(item.second).putLong(item.third);
            }
            write(block, file);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        written += unwritten.size();
        unwritten.clear();
    }

    private static void write(ByteBuffer block, FileChannel file) throws IOException {
        for (block.flip(); block.hasRemaining(); ) file.write(block);
        block.clear();
    }

    @Override
    public Iterator<Item> iterator() {
        if (file == null) return unwritten.iterator();
        int buffered = (int) Math.max(1, RUN_ITEMS / (written / RUN_ITEMS + 1));
        Queue<Run> runs = new PriorityQueue<>(Comparator.comparing(run -> run.head));
        for (long start = 0; start < written; start += RUN_ITEMS)
            runs.add(new Run(file, start, Math.min(written, start + RUN_ITEMS), buffered));
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return !runs.isEmpty();
            }

            @Override
            public Item next() {
                Run least = runs.remove();
                Item item = least.head;
                if (least.advance()) runs.add(least);
                return item;
            }
        };
    }

    @Override
    public void close() {
        try {
            if (file != null) file.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** What is left of one sorted run. */
    private static final class Run {
        private final FileChannel file;
        private final long end;
        private final ByteBuffer buffer;
        private long position;
        private Item head;

        Run(FileChannel file, long firstItem, long endItem, int bufferedItems) {
            this.file = file;
            position = firstItem * ITEM_BYTES;
            end = endItem * ITEM_BYTES;
            buffer = ByteBuffer.allocate(bufferedItems * ITEM_BYTES).limit(0);
            head = read();
        }

        boolean advance() {
            if (!buffer.hasRemaining() && position == end) return false;
            head = read();
            return true;
        }

        private Item read() {
            if (!buffer.hasRemaining()) refill();
            return new Item(buffer.getLong(), buffer.getLong(), buffer.getLong());
        }

        private void refill() {
            buffer.clear().limit((int) Math.min(buffer.capacity(), end - position));
            try {
                while (buffer.hasRemaining()) {
                    if (file.read(buffer, position + buffer.position()) < 0)
                        throw new EOFException("a scratch file has been cut short");
                }
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            position += buffer.flip().limit();
        }
    }
}
