package io.hedgerow.rocksdb;

import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The rows as one command sees them: a batch's pending changes over the stored rows. Replicas cut their batches at
 * different commands, so nothing here may show whether a row is pending or stored.
 */
final class CommandRows implements Rows, AutoCloseable {
    private final Batch batch;
    private final StoredRows stored;

    CommandRows(Batch batch) {
        this.batch = batch;
        stored = new StoredRows(batch::view);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        stored.checkOpen();
        Optional<byte[]> pending = batch.pending().get(key);
        return pending == null ? stored.get(key) : pending.map(byte[]::clone).orElse(null);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        change(key, value.clone());
    }

    @Override
    public void delete(byte[] key) {
        change(key, null);
    }

    private void change(byte[] key, byte @Nullable [] value) {
        byte[] old = get(key); // for the digest
        if (old == null && value == null) return;
        batch.change(key.clone(), old, value);
        if (!batch.isLarge() || stored.scanning()) return;
        try {
            batch.writePending();
        } catch (RuntimeException thrown) {
            throw stored.remember(thrown);
        }
    }

    @Override
    public Iterable<Row> scan(byte[] from, byte @Nullable [] to) {
        byte[] first = from.clone();
        byte[] end = to == null ? null : to.clone();
        return () -> new Merge(first, end);
    }

    @Override
    public void close() {
        stored.close();
    }

    /** Looks up the next pending change at each step, so the loop may write. */
    private final class Merge implements Iterator<Row> {
        private final byte @Nullable [] end;
        private byte[] lowest;
        private Iterator<Row> storedRows;
        private View storedIn;
        private @Nullable Row nextStored;
        private @Nullable Row ahead;
        private boolean ended;

        Merge(byte[] from, byte @Nullable [] end) {
            this.end = end;
            lowest = from;
            storedIn = batch.view();
            storedRows = stored.scan(from, end).iterator();
        }

        @Override
        public boolean hasNext() {
            stored.checkOpen();
            while (ahead == null && !ended) step();
            return ahead != null;
        }

        private void step() {
            Row fromStore = peekStored();
            Map.Entry<byte[], Optional<byte[]>> change = batch.pending().ceilingEntry(lowest);
            if (change != null && end != null && Arrays.compareUnsigned(change.getKey(), end) >= 0) change = null;
            if (change != null
                    && (fromStore == null || Arrays.compareUnsigned(change.getKey(), fromStore.key()) <= 0)) {
                byte[] key = change.getKey();
                ahead = change.getValue()
                        .map(value -> new Row(key.clone(), value.clone()))
                        .orElse(null);
                pass(key);
            } else if (fromStore != null) {
                ahead = fromStore;
                pass(fromStore.key());
            } else {
                ended = true;
            }
        }

        @SuppressWarnings("ReferenceEquality")
        private @Nullable Row peekStored() {
            if (storedIn != batch.view()) { // the stored rows had run out, and then the pending ones joined them
                storedIn = batch.view();
                storedRows = stored.scan(lowest, end).iterator();
                nextStored = null;
            }
            if (nextStored == null && storedRows.hasNext()) nextStored = storedRows.next();
            return nextStored;
        }

        private void pass(byte[] key) {
            if (nextStored != null && Arrays.equals(nextStored.key(), key)) nextStored = null;
            lowest = Arrays.copyOf(key, key.length + 1); // the least key above it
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
