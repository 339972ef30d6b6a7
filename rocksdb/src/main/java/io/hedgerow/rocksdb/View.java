package io.hedgerow.rocksdb;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.Snapshot;

/**
 * A database's rows at one instant, for any number of threads. The database closes its views before itself, and a view its
 * scans, so each needs to guard only against its own closing.
 */
final class View implements AutoCloseable {
    private final RocksDB db;
    private final Families families;
    private final Supplier<? extends RuntimeException> whenClosed;
    private final Consumer<View> onClose;
    private final Guard guard;
    private final Snapshot snapshot;
    private final ReadOptions reads;
    private final Set<Scan> scans = ConcurrentHashMap.newKeySet();

    View(RocksDB db, Families families, Supplier<? extends RuntimeException> whenClosed, Consumer<View> onClose) {
        this.db = db;
        this.families = families;
        this.whenClosed = whenClosed;
        this.onClose = onClose;
        guard = new Guard(whenClosed);
        snapshot = db.getSnapshot();
        reads = newReadOptions();
    }

    byte @Nullable [] get(byte[] key) {
        guard.enter();
        try {
            return db.get(families.holding(key), reads, key);
        } catch (RocksDBException error) {
            throw Errors.translate(error);
        } finally {
            guard.leave();
        }
    }

    /** The rows from one key up to but not including another. */
    Scan scan(byte[] from, byte[] to) {
        guard.enter();
        try {
            Scan scan = new Scan(db, families, newReadOptions(), from, to, whenClosed, scans::remove);
            scans.add(scan);
            return scan;
        } finally {
            guard.leave();
        }
    }

    private ReadOptions newReadOptions() {
        return new ReadOptions().setSnapshot(snapshot).setVerifyChecksums(true);
    }

    @Override
    public void close() {
        guard.close(() -> {
            scans.forEach(Scan::close);
            reads.close();
            db.releaseSnapshot(snapshot);
            onClose.accept(this);
        });
    }
}
