package io.hedgerow.rocksdb;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.Folder;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * The file of a checkpoint that holds the writes made while it was being prepared. Flushing them instead would make
 * commands wait for several syncs. RocksDB's files may hold some of them too: a change says what a row becomes, so repeating
 * all of them in order ends in the same state.
 *
 * <p>The file is a run of changes, an end mark and a CRC-32C. A change is a key and a value, each after its length.
 */
final class RecentWrites {
    static final String FILE = "recent-writes.1";

    private static final int END = -1;
    private static final int DELETED = -1;
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int REPLAY_BYTES = 1 << 20;

    private final Folder work;
    private final OutputStream file;
    private final CRC32C checksum = new CRC32C();
    private final DataOutputStream out;

    /** Begins the file, in place of any earlier one. */
    RecentWrites(Folder work) throws IOException {
        this.work = work;
        file = work.create(FILE);
        out = new DataOutputStream(new BufferedOutputStream(new CheckedOutputStream(file, checksum), BUFFER_BYTES));
    }

    long bytes() {
        return out.size();
    }

    void add(List<Change> changes) throws IOException {
        for (Change change : changes) {
            byte[] value = change.value();
            out.writeInt(change.key().length);
            out.write(change.key());
            out.writeInt(value == null ? DELETED : value.length);
            if (value != null) out.write(value);
        }
    }

    void moveTo(Folder checkpoint) throws IOException {
        try (file) {
            out.writeInt(END);
            out.flush();
            out.writeInt((int) checksum.getValue());
            out.flush();
        }
        work.link(FILE, checkpoint);
        work.delete(FILE);
    }

    void discard() {
        try (file) {
            work.delete(FILE);
        } catch (IOException harmless) {
            // Nothing reads the file, and the next one replaces it.
        }
    }

    /** Gives the changes in order. Damage shows only at the end, so the caller must then drop what it was given. */
    static void replay(Folder checkpoint, Consumer<List<Change>> write) throws IOException {
        CRC32C checksum = new CRC32C();
        try (InputStream file = checkpoint.read(FILE)) {
            DataInputStream in =
                    new DataInputStream(new CheckedInputStream(new BufferedInputStream(file, BUFFER_BYTES), checksum));
            long limit = checkpoint.length(FILE);
            List<Change> changes = new ArrayList<>();
            long bytes = 0;
            for (int keyLength = in.readInt(); keyLength != END; keyLength = in.readInt()) {
                byte[] key = read(in, keyLength, limit);
                int valueLength = in.readInt();
                Change change = new Change(key, valueLength == DELETED ? null : read(in, valueLength, limit));
                changes.add(change);
                bytes += change.bytes();
                if (bytes < REPLAY_BYTES) continue;
                write.accept(changes);
                changes = new ArrayList<>();
                bytes = 0;
            }
            if ((int) checksum.getValue() != in.readInt()) throw damaged();
            write.accept(changes);
        } catch (EOFException cutShort) {
            throw damaged();
        }
    }

    private static byte[] read(DataInputStream in, int length, long limit) throws IOException {
        if (length < 0 || length > limit) throw damaged();
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return bytes;
    }

    private static DamagedStateException damaged() {
        return new DamagedStateException("the checkpoint's " + FILE + " is damaged", null);
    }
}
