package io.hedgerow.rocksdb;

import java.util.HashSet;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The user's rows in a {@link View}, for one call of the user's code. It remembers a failure that this code may catch. */
final class StoredRows implements ReadableRows, AutoCloseable {
    private final Supplier<View> view;
    private final Set<Scan> scans = new HashSet<>();
    private @Nullable RuntimeException failure;
    private boolean closed;

    /** @param view may give another view whenever no scan is open */
    StoredRows(Supplier<View> view) {
        this.view = view;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        byte[] stored = Keys.stored(key);
        checkOpen();
        try {
            return view.get().get(stored);
        } catch (RuntimeException thrown) {
            throw remember(thrown);
        }
    }

    @Override
    public Iterable<Row> scan(byte[] from, byte @Nullable [] to) {
        byte[] first = Keys.stored(from);
        byte[] end = Keys.storedEnd(to);
        return () -> new Walk(first, end);
    }

    boolean scanning() {
        return !scans.isEmpty();
    }

    void checkOpen() {
        if (closed) throw new IllegalStateException("these rows were lent to a call that has ended");
    }

    RuntimeException remember(RuntimeException thrown) {
        if (failure == null) failure = thrown;
        return thrown;
    }

    /** Ends the call, and throws its first failure: a disk error that became a reply would make replicas differ. */
    @Override
    public void close() {
        closed = true;
        scans.forEach(Scan::close);
        scans.clear();
        if (failure != null) throw failure;
    }

    private final class Walk implements Iterator<Row> {
        private final Scan scan;
        private @Nullable Row ahead;
        private boolean ended;

        Walk(byte[] from, byte[] to) {
            checkOpen();
            try {
                scan = view.get().scan(from, to);
            } catch (RuntimeException thrown) {
                throw remember(thrown);
            }
            scans.add(scan);
        }

        @Override
        public boolean hasNext() {
            checkOpen();
            if (ahead != null || ended) return ahead != null;
            try {
                if (scan.next()) ahead = new Row(Keys.user(scan.key()), scan.value());
            } catch (RuntimeException thrown) {
                throw remember(thrown);
            }
            if (ahead != null) return true;
            ended = true;
            scan.close();
            scans.remove(scan);
            return false;
        }

        @Override
        public Row next() {
            Row row = hasNext() ? ahead : null;
            if (row == null) throw new NoSuchElementException();
            ahead = null;
            return row;
        }
    }
}
