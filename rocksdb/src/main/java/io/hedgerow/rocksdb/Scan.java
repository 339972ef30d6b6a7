package io.hedgerow.rocksdb;

import java.util.Arrays;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/**
 * Walks a range of a {@link View} in ascending order, through one family after another. RocksDB does not check that an
 * iterator is open or stands on a row, and crashes if it is not, so every call here checks first.
 */
final class Scan implements AutoCloseable {
    private enum Place {
        BEFORE,
        ON_ROW,
        AFTER,
        CLOSED
    }

    private final RocksDB db;
    private final Families families;
    private final ReadOptions reads;
    private final Slice upperBound;
    private final byte[] from;
    private final byte[] to;
    private final Supplier<? extends RuntimeException> whenClosed;
    private final Consumer<Scan> onClose;

    private Place place = Place.BEFORE;
    private @Nullable RocksIterator iterator;
    private int family = -1;
    private @Nullable RocksDBException failure;

    /** Takes over the options. */
    Scan(
            RocksDB db,
            Families families,
            ReadOptions reads,
            byte[] from,
            byte[] to,
            Supplier<? extends RuntimeException> whenClosed,
            Consumer<Scan> onClose) {
        this.db = db;
        this.families = families;
        this.from = from;
        this.to = to;
        this.whenClosed = whenClosed;
        this.onClose = onClose;
        // Without a bound RocksDB would step over any number of deleted rows to find one beyond the range.
        upperBound = new Slice(to);
        this.reads = reads.setIterateUpperBound(upperBound);
    }

    /** Moves to the next row, which at first is the first. False if there is none, and so from then on. */
    synchronized boolean next() {
        checkUsable();
        if (place == Place.BEFORE) return seek(from);
        if (place == Place.AFTER) return false;
        RocksIterator rows = onRow();
        rows.next();
        return settle(rows);
    }

    /** Moves on to the first row at or after a key that is greater than the present row's. */
    synchronized boolean skipTo(byte[] key) {
        checkUsable();
        return place != Place.AFTER && seek(Arrays.compareUnsigned(key, from) < 0 ? from : key);
    }

    synchronized byte[] key() {
        return onRow().key();
    }

    synchronized byte[] value() {
        return onRow().value();
    }

    private boolean seek(byte[] key) {
        if (Arrays.compareUnsigned(key, to) >= 0) return end();
        RocksIterator rows = iteratorOf(families.indexOf(key));
        rows.seek(key);
        return settle(rows);
    }

    private boolean settle(RocksIterator rows) {
        if (rows.isValid()) {
            place = Place.ON_ROW;
            return true;
        }
        try {
            rows.status(); // an iterator that has failed looks just like one that has ended
        } catch (RocksDBException error) {
            failure = error;
            throw Errors.translate(error);
        }
        if (family + 1 == families.layout().size()) return end();
        return seek(new byte[] {(byte) families.layout().get(family + 1).firstByte()});
    }

    private boolean end() {
        place = Place.AFTER;
        return false;
    }

    private RocksIterator iteratorOf(int wanted) {
        if (iterator != null && family == wanted) return iterator;
        if (iterator != null) iterator.close();
        family = wanted;
        iterator = db.newIterator(families.handles().get(wanted), reads);
        return iterator;
    }

    private RocksIterator onRow() {
        checkUsable();
        if (place != Place.ON_ROW || iterator == null) throw new NoSuchElementException("the scan is not on a row");
        return iterator;
    }

    private void checkUsable() {
        if (place == Place.CLOSED) throw whenClosed.get();
        if (failure != null) throw Errors.translate(failure);
    }

    @Override
    public synchronized void close() {
        if (place == Place.CLOSED) return;
        place = Place.CLOSED;
        if (iterator != null) iterator.close();
        reads.close();
        upperBound.close();
        onClose.accept(this);
    }
}
