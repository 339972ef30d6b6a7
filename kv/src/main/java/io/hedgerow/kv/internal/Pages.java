package io.hedgerow.kv.internal;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.kv.internal.rows.Rows;
import io.hedgerow.kv.internal.rows.Scan;
import io.hedgerow.kv.model.Bytes;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Builds a list that may be far larger than memory. A short one is loaded whole. Of a long one only the place where each page
 * begins is kept, and a page is read from the same frozen rows whenever it is wanted.
 *
 * @param <S> what a scan finds
 * @param <T> what is loaded for it
 */
final class Pages<S, T> {
    /** A list of up to this size is loaded whole. */
    static final int WHOLE_BYTES = 1 << 20;

    /** What an entry takes on the heap beside its key and value. */
    static final int ENTRY_BYTES = 128;

    static final int PAGE_BYTES = 128 << 10;

    private record Page<S>(int first, Supplier<Scan<S>> scan) {}

    private final Rows rows;
    private final Room room;
    private final Function<S, T> load;
    private final Function<S, Supplier<Scan<S>>> resume;
    private final List<S> items = new ArrayList<>();
    private final List<Page<S>> pages = new ArrayList<>();
    private int size;
    private long bytes;
    private long pageBytes;
    private long largestPageBytes;

    /** {@code resume} gives a way to scan again from an item on, which keeps no more of it than its key. */
    Pages(Rows rows, Room room, Function<S, T> load, Function<S, Supplier<Scan<S>>> resume) {
        this.rows = rows;
        this.room = room;
        this.load = load;
        this.resume = resume;
    }

    void add(S item, Bytes key, long loadedBytes) {
        bytes += loadedBytes;
        if (size == 0 || pageBytes + loadedBytes > PAGE_BYTES) {
            if (size > 0) room.take((long) ENTRY_BYTES + key.length());
            pages.add(new Page<>(size, resume.apply(item)));
            pageBytes = 0;
        }
        pageBytes += loadedBytes;
        largestPageBytes = Math.max(largestPageBytes, pageBytes);
        if (size == 0 || bytes <= WHOLE_BYTES) items.add(item);
        else items.clear();
        size = Math.incrementExact(size);
    }

    int size() {
        return size;
    }

    long bytes() {
        return bytes;
    }

    List<T> build() {
        if (items.size() < size) {
            room.take(largestPageBytes);
            List<T> paged = new Paged();
            room.onceDone(rows.retainFor(paged));
            return paged;
        }
        if (size > 0) room.take(bytes);
        List<T> loaded = new ArrayList<>(size);
        for (S item : items) loaded.add(load.apply(item));
        return loaded;
    }

    private final class Paged extends AbstractList<T> {
        private List<T> loaded = List.of();
        private int firstLoaded;

        @Override
        public int size() {
            return size;
        }

        @Override
        public synchronized T get(int index) {
            Objects.checkIndex(index, size);
            if (index < firstLoaded || index >= firstLoaded + loaded.size()) turnTo(index);
            T item = loaded.get(index - firstLoaded);
            if (index == size - 1) loaded = List.of();
            return item;
        }

        private void turnTo(int index) {
            Page<S> wanted = new Page<>(index, pages.get(0).scan());
            int found = Collections.binarySearch(pages, wanted, Comparator.comparingInt(Page::first));
            int number = found >= 0 ? found : ~found - 1;
            Page<S> page = pages.get(number);
            int end = number + 1 < pages.size() ? pages.get(number + 1).first() : size;
            loaded = List.of();
            firstLoaded = page.first();
            loaded = rows.serve(() -> read(page, end - page.first()));
        }

        private List<T> read(Page<S> page, int count) {
            List<T> read = new ArrayList<>(count);
            try (Scan<S> scan = page.scan().get()) {
                while (read.size() < count) {
                    S item = scan.next();
                    if (item == null) throw new DamagedStateException("rows have gone from a frozen view", null);
                    read.add(load.apply(item));
                }
            }
            return read;
        }
    }
}
