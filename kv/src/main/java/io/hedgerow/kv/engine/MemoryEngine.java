package io.hedgerow.kv.engine;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.Folder;
import io.hedgerow.kv.internal.tree.Tree;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * An engine on the heap, in plain Java. Its checkpoint is one file with every row, so as a store on disk it suits only
 * small ones, such as the simulator's.
 */
public final class MemoryEngine implements Engine {
    private static final String FILE = "rows";

    private Tree<byte[], byte[]> rows = Tree.byBytes();
    private volatile boolean closed;

    /** An {@link Engine.Opener}. */
    public static MemoryEngine open(Optional<Folder> checkpoint, Folder work) throws IOException {
        MemoryEngine engine = new MemoryEngine();
        if (checkpoint.isPresent()) engine.read(checkpoint.get());
        return engine;
    }

    @Override
    public void write(List<Row> changes) {
        requireOpen();
        for (Row row : changes) {
            byte[] value = row.value();
            rows = value == null ? rows.without(row.key()) : rows.with(row.key(), value);
        }
    }

    @Override
    public void clear() {
        requireOpen();
        rows = Tree.byBytes();
    }

    @Override
    public Frozen freeze() {
        requireOpen();
        return new FrozenTree(rows);
    }

    @Override
    public void checkpoint(Folder target) throws IOException {
        requireOpen();
        CRC32C checksum = new CRC32C();
        try (var out = new DataOutputStream(
                new CheckedOutputStream(new BufferedOutputStream(target.create(FILE)), checksum))) {
            out.writeInt(rows.size());
            for (var walk = rows.iterator(); walk.hasNext(); ) {
                byte[] value = walk.next();
                for (byte[] part : List.of(walk.key(), value)) {
                    out.writeInt(part.length);
                    out.write(part);
                }
            }
            out.writeLong(checksum.getValue());
        }
    }

    private void read(Folder checkpoint) throws IOException {
        if (!checkpoint.list().contains(FILE)) throw new DamagedStateException("the file of rows is missing", null);
        CRC32C checksum = new CRC32C();
        try (var in =
                new DataInputStream(new CheckedInputStream(new BufferedInputStream(checkpoint.read(FILE)), checksum))) {
            for (int left = in.readInt(); left > 0; left--) rows = rows.with(readPart(in), readPart(in));
            long found = checksum.getValue();
            if (in.readLong() != found) throw new DamagedStateException("the file of rows fails its checksum", null);
        } catch (EOFException cut) {
            throw new DamagedStateException("the file of rows ends too soon", cut);
        }
    }

    /** A wrong length is left for the checksum to find. */
    private static byte[] readPart(DataInputStream in) throws IOException {
        return in.readNBytes(Math.max(0, in.readInt()));
    }

    @Override
    public void close() {
        closed = true;
    }

    private void requireOpen() {
        if (closed) throw new EngineClosedException();
    }

    private final class FrozenTree implements Frozen {
        private final Tree<byte[], byte[]> tree;

        FrozenTree(Tree<byte[], byte[]> tree) {
            this.tree = tree;
        }

        @Override
        public byte @Nullable [] get(byte[] key) {
            requireOpen();
            return tree.get(key);
        }

        @Override
        public Cursor scan(byte[] from, byte[] to) {
            requireOpen();
            return new TreeCursor(tree, from, to);
        }

        @Override
        public void close() {}
    }

    private final class TreeCursor implements Cursor {
        private final Tree<byte[], byte[]> tree;
        private final byte[] end;
        private Tree<byte[], byte[]>.Walk walk;
        private byte[] value = {};

        TreeCursor(Tree<byte[], byte[]> tree, byte[] from, byte[] end) {
            this.tree = tree;
            this.end = end;
            walk = tree.between(from, end);
        }

        @Override
        public boolean next() {
            requireOpen();
            if (!walk.hasNext()) return false;
            value = walk.next();
            return true;
        }

        @Override
        public boolean skipTo(byte[] key) {
            walk = tree.between(key, end);
            return next();
        }

        @Override
        public byte[] key() {
            requireOpen();
            return walk.key();
        }

        @Override
        public byte[] value() {
            requireOpen();
            return value;
        }

        @Override
        public void close() {}
    }
}
