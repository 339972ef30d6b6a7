package io.hedgerow.rocksdb;

import io.hedgerow.api.Folder;
import io.hedgerow.kv.engine.Cursor;
import io.hedgerow.kv.engine.Engine;
import io.hedgerow.kv.engine.EngineClosedException;
import io.hedgerow.kv.engine.Frozen;
import io.hedgerow.kv.engine.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The key-value store's engine on RocksDB. It needs {@code hedgerow-kv}, which this module does not bring in. Damage that a
 * compaction finds is thrown by the next write or checkpoint.
 */
public final class RocksEngine implements Engine {
    /** Apart from the indexes, the values are written to disk once, and no compaction of an index moves them. */
    private static final List<Family> LAYOUT =
            List.of(new Family("values", 0, Family.Shape.APPENDED), new Family(Family.DEFAULT, 2, Family.Shape.INDEX));

    private final Database database;

    private RocksEngine(Database database) {
        this.database = database;
    }

    /** An {@link Engine.Opener} whose engines use {@link RocksMemory#shared}. */
    public static Engine open(Optional<Folder> checkpoint, Folder work) throws IOException {
        return opener(RocksMemory.shared()).open(checkpoint, work);
    }

    /** Opens engines that share the given memory. */
    public static Engine.Opener opener(RocksMemory memory) {
        return (checkpoint, work) ->
                new RocksEngine(Database.open(checkpoint, work, LAYOUT, memory, EngineClosedException::new));
    }

    @Override
    public void write(List<Row> rows) {
        List<Change> changes = new ArrayList<>(rows.size());
        for (Row row : rows) changes.add(new Change(row.key(), row.value()));
        database.write(changes);
    }

    @Override
    public void clear() {
        database.clear();
    }

    @Override
    public Frozen freeze() {
        return new FrozenView(database.freeze());
    }

    @Override
    public void prepareCheckpoint() throws IOException {
        database.prepareCheckpoint();
    }

    @Override
    public void checkpoint(Folder target) throws IOException {
        database.checkpoint(target);
    }

    @Override
    public void close() {
        database.close();
    }

    private record FrozenView(View view) implements Frozen {
        @Override
        public byte @Nullable [] get(byte[] key) {
            return view.get(key);
        }

        @Override
        public Cursor scan(byte[] from, byte[] to) {
            return new ScanCursor(view.scan(from, to));
        }

        @Override
        public void close() {
            view.close();
        }
    }

    private record ScanCursor(Scan scan) implements Cursor {
        @Override
        public boolean next() {
            return scan.next();
        }

        @Override
        public boolean skipTo(byte[] key) {
            return scan.skipTo(key);
        }

        @Override
        public byte[] key() {
            return scan.key();
        }

        @Override
        public byte[] value() {
            return scan.value();
        }

        @Override
        public void close() {
            scan.close();
        }
    }
}
