package io.hedgerow.internal.group;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A snapshot on its way here from one member. It goes on from where it was if the connection breaks. */
final class Download {
    private static final Logger LOG = LoggerFactory.getLogger(Download.class);

    /** Several seconds' worth. Time alone would not do, since the rate limit can space chunks further apart. */
    private static final int FAILURES_BEFORE_ABANDONING = 12;

    enum Outcome {
        PARTIAL,
        INSTALLED,
        FAILED
    }

    private final Replica replica;
    private final Disk disk;
    private final Executor worker;
    private final String name;
    private final long source;
    private final long slot;
    private final long size;
    private long received;

    /** Owned by the worker. */
    private @Nullable DiskFile file;

    Download(Replica replica, long source, long slot, long size) {
        this.replica = replica;
        this.source = source;
        this.slot = slot;
        this.size = size;
        disk = replica.services.environment().disk();
        worker = replica.services.environment().snapshotWriter();
        name = SnapshotFile.partName(replica.id(), "fetching");
    }

    long source() {
        return source;
    }

    boolean expects(long from, long chunkSlot, long offset) {
        return from == source && chunkSlot == slot && offset == received;
    }

    /** Whether the replica has got there without it, or the source keeps failing and another would serve. */
    boolean isPointless(int failedRequests) {
        long prefix = replica.history().prefix();
        if (prefix > slot || (prefix == slot && !replica.takeover.isUnderWay())) return true;
        return failedRequests >= FAILURES_BEFORE_ABANDONING
                && replica.peers().reachable().stream()
                        .anyMatch(other -> other != source && replica.progress.prefixOf(other) > prefix);
    }

    void request(int chunks) {
        replica.send(
                source,
                Message.CHUNK_REQUEST,
                out -> out.varint(slot).varint(received).varint(chunks));
    }

    /** Writes the next chunk and, after the last, checks and installs the snapshot. */
    void save(byte[] chunk, Consumer<Outcome> then) {
        long offset = received;
        received += chunk.length;
        boolean whole = received >= size;
        worker.execute(() -> {
            try {
                write(chunk, offset, whole);
                SnapshotFile snapshot = whole ? publish() : null;
                replica.post(() -> saved(snapshot, then), () -> SnapshotFile.closeQuietly(snapshot));
            } catch (IOException e) {
                LOG.warn("{} could not take a snapshot from another member: {}", replica, e.getMessage());
                replica.post(() -> failed(e, then));
            }
        });
    }

    void close() {
        worker.execute(() -> {
            SnapshotFile.closeQuietly(file);
            SnapshotFile.deleteQuietly(disk, name);
        });
    }

    @Override
    public String toString() {
        return "has " + received + " of the " + size + " bytes of a snapshot from "
                + replica.peers().nameOf(source);
    }

    private void write(byte[] chunk, long offset, boolean whole) throws IOException {
        if (file == null) file = disk.create(name);
        file.write(ByteBuffer.wrap(chunk), offset);
        if (whole || offset / FileStreams.SYNC_BYTES != (offset + chunk.length) / FileStreams.SYNC_BYTES) file.sync();
    }

    private SnapshotFile publish() throws IOException {
        SnapshotFile snapshot = SnapshotFile.open(disk, name);
        try {
            disk.rename(name, SnapshotFile.name(replica.id(), slot));
            disk.syncDirectory();
        } catch (IOException e) {
            snapshot.close();
            throw e;
        }
        return snapshot;
    }

    private void saved(@Nullable SnapshotFile snapshot, Consumer<Outcome> then) {
        if (snapshot != null) {
            replica.count("catch_up.snapshot");
            replica.snapshots.adopt(snapshot);
        }
        then.accept(snapshot == null ? Outcome.PARTIAL : Outcome.INSTALLED);
    }

    private void failed(IOException failure, Consumer<Outcome> then) {
        if (failure instanceof SnapshotFile.DamagedException) {
            replica.send(source, Message.SNAPSHOT_DAMAGED, out -> out.varint(slot));
        }
        then.accept(Outcome.FAILED);
    }
}
