package io.hedgerow.rocksdb;

import io.hedgerow.api.Folder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * A RocksDB database in a work folder, with atomic writes, views and checkpoints. Keys begin with a byte below 0xff. It has
 * no log: only checkpoints outlive it. Any thread may call anything, even while it closes.
 */
final class Database implements RocksMemory.Buffers, AutoCloseable {
    /** Past this, a checkpoint flushes the recent writes rather than hold them twice. */
    private static final long MAX_RECENT_BYTES = 32 << 20;

    private static final long STALL_POLL_NANOS = 1_000_000;

    private final Folder work;
    private final RocksMemory memory;
    private final Supplier<? extends RuntimeException> whenClosed;
    private final Guard guard;
    private final Tuning tuning;
    private final WriteOptions writes;
    private final FlushOptions flushAndWait;
    private final FlushOptions flushLater;
    private final RocksDB db;
    private final Families families;
    private final Set<View> views = ConcurrentHashMap.newKeySet();
    private volatile boolean closing;

    /** Held to write or to take a checkpoint. It guards the fields below, and is taken inside the guard. */
    private final Object writing = new Object();

    /** Every write since a checkpoint began to be prepared, or null if they are not being kept. */
    private @Nullable RecentWrites recent;

    /** Whether RocksDB's files hold every write before those. */
    private boolean flushedUpToRecent;

    /** Set by a write that failed. It may have been made in part, so nothing more may be written or saved. */
    private @Nullable RuntimeException writeFailure;

    private Database(
            Folder work,
            boolean create,
            List<Family> layout,
            RocksMemory memory,
            Supplier<? extends RuntimeException> whenClosed)
            throws RocksDBException {
        this.work = work;
        this.memory = memory;
        this.whenClosed = whenClosed;
        guard = new Guard(whenClosed);
        tuning = new Tuning(memory.borrow());
        try {
            writes = tuning.writes();
            flushAndWait = tuning.flushes(true);
            flushLater = tuning.flushes(false);
            List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
            for (Family family : layout) {
                byte[] name = family.name().getBytes(StandardCharsets.US_ASCII);
                descriptors.add(new ColumnFamilyDescriptor(name, tuning.family(family.shape())));
            }
            List<ColumnFamilyHandle> handles = new ArrayList<>();
            db = RocksDB.open(tuning.database(create), pathOf(work).toString(), descriptors, handles);
            families = new Families(layout, List.copyOf(handles));
        } catch (RocksDBException | RuntimeException failure) {
            tuning.close();
            memory.giveBack();
            throw failure;
        }
    }

    /**
     * @param layout in ascending order, beginning at byte 0
     * @param whenClosed makes what is thrown at a use of the database, a view or a scan that has been closed
     */
    static Database open(
            Optional<Folder> checkpoint,
            Folder work,
            List<Family> layout,
            RocksMemory memory,
            Supplier<? extends RuntimeException> whenClosed)
            throws IOException {
        NativeLibrary.load(pathOf(work));
        if (checkpoint.isPresent()) CheckpointFiles.load(checkpoint.get(), work);
        Database unfinished = null;
        try {
            Database database = new Database(work, checkpoint.isEmpty(), layout, memory, whenClosed);
            unfinished = database;
            memory.watch(database);
            if (checkpoint.isPresent()) RecentWrites.replay(checkpoint.get(), database::write);
            unfinished = null;
            return database;
        } catch (RocksDBException error) {
            throw Errors.checked(Errors.translate(error));
        } catch (UncheckedIOException failure) {
            throw Errors.checked(failure);
        } finally {
            if (unfinished != null) unfinished.close();
        }
    }

    private static Path pathOf(Folder work) {
        return work.path()
                .orElseThrow(() -> new IllegalArgumentException("RocksDB needs a real disk, not a simulated one"));
    }

    /** Makes the changes in order, so that a view shows all or none. */
    void write(List<Change> changes) {
        long bytes = 0;
        guard.enter();
        try (WriteBatch batch = new WriteBatch()) {
            for (Change change : changes) {
                byte[] value = change.value();
                if (value == null) batch.delete(families.holding(change.key()), change.key());
                else batch.put(families.holding(change.key()), change.key(), value);
                bytes += change.bytes();
            }
            synchronized (writing) {
                commit(batch);
                keepIfRecent(changes, bytes);
            }
        } catch (RocksDBException error) {
            throw translate(error);
        } finally {
            guard.leave();
        }
        memory.wrote(changes.size(), bytes);
    }

    /** Deletes every row, without visiting each. */
    void clear() {
        guard.enter();
        try (WriteBatch batch = new WriteBatch()) {
            for (ColumnFamilyHandle family : families.handles()) {
                batch.deleteRange(family, new byte[0], new byte[] {(byte) 0xff});
            }
            synchronized (writing) {
                discardRecent();
                commit(batch);
            }
        } catch (RocksDBException error) {
            throw translate(error);
        } finally {
            guard.leave();
        }
    }

    private void commit(WriteBatch batch) {
        if (writeFailure != null) throw writeFailure;
        try {
            while (!tryWrite(batch)) {
                // Any failure in the background refuses a write by name, except a compaction's lack of room.
                if (db.getLongProperty("rocksdb.background-errors") > 0) {
                    if (tryWrite(batch)) return;
                    throw Errors.full("writes are waiting for a compaction that failed", null);
                }
                LockSupport.parkNanos(STALL_POLL_NANOS);
            }
        } catch (RocksDBException error) {
            writeFailure = translate(error);
            throw writeFailure;
        }
    }

    /** False if nothing was written, because flushes or compactions are too far behind. */
    private boolean tryWrite(WriteBatch batch) throws RocksDBException {
        try {
            db.write(writes, batch);
            return true;
        } catch (RocksDBException error) {
            if (closing || !Errors.is(error, Status.Code.Incomplete)) throw error;
            return false;
        }
    }

    private void keepIfRecent(List<Change> changes, long bytes) {
        if (recent == null) return;
        try {
            if (recent.bytes() + bytes > MAX_RECENT_BYTES) discardRecent();
            else recent.add(changes);
        } catch (IOException failure) {
            discardRecent(); // the checkpoint will flush instead, and meet the failure itself if it lasts
        }
    }

    private void discardRecent() {
        if (recent != null) recent.discard();
        recent = null;
        flushedUpToRecent = false;
    }

    /** The rows as they are now. */
    View freeze() {
        guard.enter();
        try {
            View view = new View(db, families, whenClosed, views::remove);
            views.add(view);
            return view;
        } finally {
            guard.leave();
        }
    }

    /** Flushes while writes go on, and keeps those writes aside, so that {@link #checkpoint} need not flush. */
    @SuppressWarnings("ReferenceEquality") // a checkpoint or a clearing may have ended this recording meanwhile
    void prepareCheckpoint() throws IOException {
        guard.enter();
        try {
            RecentWrites begun;
            synchronized (writing) {
                discardRecent();
                begun = new RecentWrites(work);
                recent = begun;
            }
            db.flush(flushAndWait, families.handles());
            synchronized (writing) {
                if (recent == begun) flushedUpToRecent = true;
            }
        } catch (RocksDBException error) {
            throw Errors.checked(translate(error));
        } finally {
            guard.leave();
        }
    }

    /** Fills an empty folder with every write so far. */
    void checkpoint(Folder target) throws IOException {
        guard.enter();
        try {
            synchronized (writing) {
                if (writeFailure != null) throw Errors.checked(writeFailure);
                try {
                    RecentWrites unflushed = unflushedWrites();
                    CheckpointFiles.save(db, work, target);
                    unflushed.moveTo(target);
                } finally {
                    discardRecent();
                }
            }
        } catch (RocksDBException error) {
            throw Errors.checked(translate(error));
        } finally {
            guard.leave();
        }
    }

    private RecentWrites unflushedWrites() throws IOException, RocksDBException {
        if (recent != null && flushedUpToRecent) return recent;
        discardRecent();
        db.flush(flushAndWait, families.handles());
        recent = new RecentWrites(work);
        return recent;
    }

    @Override
    public long bufferedBytes(boolean alsoFlushing) {
        if (!guard.tryEnter()) return 0;
        try {
            return db.getAggregatedLongProperty(
                    alsoFlushing ? "rocksdb.cur-size-all-mem-tables" : "rocksdb.cur-size-active-mem-table");
        } catch (RocksDBException unknown) {
            return 0;
        } finally {
            guard.leave();
        }
    }

    @Override
    public void flushBuffers(boolean wait) {
        if (!guard.tryEnter()) return;
        try {
            db.flush(wait ? flushAndWait : flushLater, families.handles());
        } catch (RocksDBException remembered) {
            // The caller may be another group's thread. RocksDB fails this database's next write with the same error.
        } finally {
            guard.leave();
        }
    }

    private RuntimeException translate(RocksDBException error) {
        return closing ? whenClosed.get() : Errors.translate(error);
    }

    /** Frees everything, views and scans included, once the calls under way have ended. It saves nothing. */
    @Override
    public void close() {
        closing = true;
        if (guard.tryEnter()) {
            try {
                db.cancelAllBackgroundWork(false); // ends a call that waits for a flush
            } finally {
                guard.leave();
            }
        }
        guard.close(() -> {
            memory.forget(this);
            views.forEach(View::close);
            synchronized (writing) {
                discardRecent();
            }
            db.close();
            tuning.close();
            memory.giveBack();
        });
    }
}
