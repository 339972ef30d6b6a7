package io.hedgerow.internal.checkpoint;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.storage.Manifest;
import io.hedgerow.internal.storage.SnapshotFile;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * A snapshot and the files of its checkpoints, end to end, for another member to read. They are held open, so they stay
 * readable after a newer snapshot has replaced them. These methods block, and belong to one thread at a time.
 */
public final class OutgoingFiles implements Closeable {
    /** By the offset at which each begins. */
    private final NavigableMap<Long, DiskFile> files = new TreeMap<>();

    private final long snapshotBytes;
    private long size;

    /** Takes over a snapshot's file. */
    public OutgoingFiles(DiskFile snapshot, long snapshotBytes) {
        this.snapshotBytes = snapshotBytes;
        files.put(0L, snapshot);
        size = snapshotBytes;
    }

    public static OutgoingFiles open(Checkpoints checkpoints, long slot, List<Manifest> manifests) throws IOException {
        DiskFile snapshot = checkpoints.disk().open(SnapshotFile.name(checkpoints.group(), slot));
        OutgoingFiles opened = null;
        try {
            opened = new OutgoingFiles(snapshot, snapshot.size());
            for (Manifest manifest : manifests) opened.add(checkpoints.folderOf(manifest), manifest);
            return opened;
        } catch (IOException e) {
            SnapshotFile.closeQuietly(opened == null ? snapshot : opened);
            throw e;
        }
    }

    private void add(Disk folder, Manifest manifest) throws IOException {
        for (Manifest.Item item : manifest.files()) {
            if (item.length() == 0) continue;
            files.put(size, folder.open(item.name()));
            size += item.length();
        }
    }

    /** The size of the snapshot's own file, which comes first. */
    public long snapshotBytes() {
        return snapshotBytes;
    }

    /** Reads up to so many bytes, and never past the end of a file. */
    public byte[] read(long offset, long most) throws IOException {
        if (offset < 0 || offset >= size) throw new EOFException("offset " + offset + " is outside the snapshot");
        Map.Entry<Long, DiskFile> file = Objects.requireNonNull(files.floorEntry(offset));
        long end = Objects.requireNonNullElse(files.higherKey(offset), size);
        byte[] chunk = new byte[(int) Math.min(most, end - offset)];
        file.getValue().read(ByteBuffer.wrap(chunk), offset - file.getKey());
        return chunk;
    }

    @Override
    public void close() {
        files.values().forEach(SnapshotFile::closeQuietly);
    }
}
