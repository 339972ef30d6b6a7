package io.hedgerow.rocksdb;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.DiskStateMachine;
import io.hedgerow.api.Folder;
import io.hedgerow.api.Snapshot;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A state machine whose state is a sorted map in RocksDB. A subclass writes {@link #apply(ByteBuffer, ApplyContext, Rows)}
 * and {@link #query(ByteBuffer, ReadableRows)}, and keeps all its state in the rows that they are lent: a field would not
 * outlive a restart. Checkpoints, snapshots, the digest and troubles with the disk are dealt with here.
 */
public abstract class RocksStateMachine implements DiskStateMachine {
    private static final List<Family> LAYOUT = List.of(new Family(Family.DEFAULT, 0, Family.Shape.GENERAL));

    private record Open(Database database, Batch batch) {}

    private final RocksMemory memory;
    private volatile @Nullable Open open;

    /** Uses {@link RocksMemory#shared}. */
    protected RocksStateMachine() {
        this(RocksMemory.shared());
    }

    protected RocksStateMachine(RocksMemory memory) {
        this.memory = memory;
    }

    /**
     * Applies a command, by the rules of {@link io.hedgerow.api.StateMachine#apply}. Writes are not undone, so check a
     * command before making any.
     */
    protected abstract byte[] apply(ByteBuffer command, ApplyContext context, Rows rows);

    /** Answers a query, by the rules of {@link io.hedgerow.api.StateMachine#query}. */
    protected abstract byte[] query(ByteBuffer query, ReadableRows rows);

    /**
     * Writes a snapshot, on a background thread. Override it, and {@link #readSnapshot}, to keep the format of a machine in
     * memory that this one replaces. The two can then serve in one group.
     */
    protected void writeSnapshot(ReadableRows rows, OutputStream out) throws IOException {
        RowStream.write(rows, out);
    }

    /** Reads what {@link #writeSnapshot} wrote, into rows that are empty. */
    protected void readSnapshot(InputStream in, Rows rows) throws IOException {
        RowStream.read(in, rows);
    }

    /**
     * Follows {@link #readSnapshot} when a cluster is founded from a backup, to move on the counters that clients see.
     *
     * @param forward as in {@link io.hedgerow.api.StateMachine#restoreFromBackup}
     */
    protected void restoredFromBackup(Rows rows, LongUnaryOperator forward) {}

    @Override
    public final long open(Optional<Folder> checkpoint, Folder work) throws IOException {
        if (open != null) throw new IllegalStateException("a machine is opened only once");
        Database database = Database.open(
                checkpoint, work, LAYOUT, memory, () -> new IllegalStateException("the machine is closed"));
        try {
            Batch batch = new Batch(database);
            open = new Open(database, batch);
            return batch.position();
        } catch (RuntimeException failure) {
            database.close();
            throw Errors.checked(failure);
        }
    }

    @Override
    public final byte[] apply(ByteBuffer command, ApplyContext context) {
        Batch batch = opened().batch();
        if (batch.isLarge()) batch.writePending(); // a command that left a scan open could not
        CommandRows rows = new CommandRows(batch);
        try {
            return apply(command, context, rows);
        } finally {
            rows.close(); // a trouble with the disk replaces whatever the command made of it
        }
    }

    @Override
    public final void endBatch(long position) throws IOException {
        try {
            opened().batch().end(position);
        } catch (UncheckedIOException failure) {
            throw Errors.checked(failure);
        }
    }

    @Override
    public final byte[] query(ByteBuffer query) {
        Batch batch = opened().batch();
        batch.writePending();
        StoredRows rows = new StoredRows(batch::view);
        try {
            return query(query, rows);
        } finally {
            rows.close();
        }
    }

    @Override
    public final void prepareCheckpoint() throws IOException {
        opened().database().prepareCheckpoint();
    }

    @Override
    public final void checkpoint(Folder target) throws IOException {
        if (!opened().batch().ended()) throw new IllegalStateException("a checkpoint must follow endBatch");
        opened().database().checkpoint(target);
    }

    @Override
    public final Snapshot snapshot() {
        opened().batch().writePending();
        View view = opened().database().freeze();
        return new Snapshot() {
            @Override
            public void writeTo(OutputStream out) throws IOException {
                StoredRows rows = new StoredRows(() -> view);
                try {
                    writeSnapshot(rows, out);
                } finally {
                    rows.close();
                }
            }

            @Override
            public void close() {
                view.close();
            }
        };
    }

    @Override
    public final void restore(InputStream in) throws IOException {
        Batch batch = opened().batch();
        if (batch.position() != 0 || !batch.ended() || batch.digest() != 0) batch.clear();
        CommandRows rows = new CommandRows(batch);
        try {
            readSnapshot(in, rows);
        } finally {
            rows.close();
        }
    }

    @Override
    public final void restoreFromBackup(InputStream in, LongUnaryOperator forward) throws IOException {
        restore(in);
        CommandRows rows = new CommandRows(opened().batch());
        try {
            restoredFromBackup(rows, forward);
        } finally {
            rows.close();
        }
    }

    /** The sum of a hash of each row. To keep it, each write reads the value that it replaces. */
    @Override
    public OptionalLong digest() {
        return OptionalLong.of(opened().batch().digest());
    }

    /** A subclass that overrides this must call it. */
    @Override
    public void close() {
        Open closing = open;
        if (closing != null) closing.database().close();
    }

    private Open opened() {
        Open state = open;
        if (state == null) throw new IllegalStateException("the machine has not been opened");
        return state;
    }
}
