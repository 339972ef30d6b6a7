package io.hedgerow.internal.group.transfer;

import io.hedgerow.internal.checkpoint.Checkpoints;
import io.hedgerow.internal.checkpoint.IncomingFiles;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.storage.FileStreams;
import io.hedgerow.internal.storage.Manifest;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.storage.SnapshotStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot on its way here from one member: its own file first, and then those of its checkpoints. It goes on from where
 * it was if the connection breaks. The counts of bytes belong to the loop, and the files to the snapshot writer.
 */
final class Download {
    /**
     * How far it has got.
     *
     * @param whole the snapshot once all is here: checked, synced and under its name
     */
    record Saved(long nextOffset, long totalBytes, @Nullable SnapshotFile whole) {}

    final long source;
    final long slot;
    long received;
    long total;

    private final SnapshotStore store;
    private final String name;
    private final long size;
    private @Nullable DiskFile file;
    private @Nullable IncomingFiles files;
    private long checkpointBytes;

    /** {@code size} is that of the snapshot's own file. */
    Download(SnapshotStore store, long source, long slot, long size) {
        this.store = store;
        this.source = source;
        this.slot = slot;
        this.size = size;
        total = size;
        name = SnapshotFile.partName(store.group(), "fetching");
    }

    boolean expects(long from, long chunkSlot, long offset) {
        return from == source && chunkSlot == slot && offset == received;
    }

    /** Writes a chunk, on the snapshot writer. */
    Saved write(byte[] chunk, long offset) throws IOException {
        if (files != null) {
            files.write(chunk);
            return afterFiles(files);
        }
        long end = offset + chunk.length;
        if (file == null) file = store.disk().create(name);
        file.write(ByteBuffer.wrap(chunk), offset);
        if (end >= size || offset / FileStreams.SYNC_BYTES != end / FileStreams.SYNC_BYTES) file.sync();
        if (end < size) return new Saved(end, size, null);
        List<Manifest> manifests = SnapshotFile.manifestsIn(store.disk(), name);
        if (manifests.isEmpty()) return publish();
        checkpointBytes = Manifest.bytesOf(manifests);
        files = new IncomingFiles(new Checkpoints(store.disk(), store.group()), manifests);
        return afterFiles(files);
    }

    void close() {
        store.writer().execute(() -> {
            SnapshotFile.closeQuietly(file);
            SnapshotFile.closeQuietly(files);
            SnapshotFile.deleteQuietly(store.disk(), name);
        });
    }

    private Saved afterFiles(IncomingFiles incoming) throws IOException {
        if (!incoming.isComplete()) return new Saved(size + incoming.nextOffset(), size + checkpointBytes, null);
        incoming.arrange();
        return publish();
    }

    private Saved publish() throws IOException {
        SnapshotFile snapshot = SnapshotFile.open(store.disk(), name);
        try {
            store.disk().rename(name, store.nameOf(slot));
            store.disk().syncDirectory();
        } catch (IOException e) {
            snapshot.close();
            throw e;
        }
        return new Saved(size + checkpointBytes, size + checkpointBytes, snapshot);
    }
}
