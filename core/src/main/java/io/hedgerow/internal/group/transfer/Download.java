package io.hedgerow.internal.group.transfer;

import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.storage.FileStreams;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.storage.SnapshotStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot on its way here from one member. It goes on from where it was if the connection breaks. The count of bytes
 * belongs to the loop, and the file to the snapshot writer.
 */
final class Download {
    final long source;
    final long slot;
    final long size;
    long received;
    private final SnapshotStore store;
    private final String name;
    private @Nullable DiskFile file;

    Download(SnapshotStore store, long source, long slot, long size) {
        this.store = store;
        this.source = source;
        this.slot = slot;
        this.size = size;
        name = SnapshotFile.partName(store.group(), "fetching");
    }

    boolean expects(long from, long chunkSlot, long offset) {
        return from == source && chunkSlot == slot && offset == received;
    }

    /** Writes a chunk on the snapshot writer. After the last, it returns the snapshot: checked, synced and under its name. */
    @Nullable
    SnapshotFile write(byte[] chunk, long offset) throws IOException {
        long end = offset + chunk.length;
        if (file == null) file = store.disk().create(name);
        file.write(ByteBuffer.wrap(chunk), offset);
        if (end >= size || offset / FileStreams.SYNC_BYTES != end / FileStreams.SYNC_BYTES) file.sync();
        if (end < size) return null;
        SnapshotFile snapshot = SnapshotFile.open(store.disk(), name);
        try {
            store.disk().rename(name, store.nameOf(slot));
            store.disk().syncDirectory();
        } catch (IOException e) {
            snapshot.close();
            throw e;
        }
        return snapshot;
    }

    void close() {
        store.writer().execute(() -> {
            SnapshotFile.closeQuietly(file);
            SnapshotFile.deleteQuietly(store.disk(), name);
        });
    }
}
