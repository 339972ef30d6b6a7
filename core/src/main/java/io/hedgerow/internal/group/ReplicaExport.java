package io.hedgerow.internal.group;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.future.Futures;
import io.hedgerow.internal.group.transfer.Exports;
import io.hedgerow.internal.storage.FileStreams;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.storage.SnapshotStore;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A replica's state, held in an open file for another member's backup, which reads it in pieces. Unlike
 * {@link SnapshotExport} it blocks no thread. Thread-safe.
 */
public final class ReplicaExport {
    private static final int PIECE_BYTES = 1 << 20;

    /** A snapshot may take minutes. Answers meanwhile keep the caller from giving up. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    /**
     * Some of the bytes.
     *
     * @param size of the whole: 0 if the group has no history, and negative while that is still being written
     */
    public record Piece(long size, long position, byte[] bytes) {
        static final Piece NOT_YET = new Piece(-1, 0, new byte[0]);

        public static Piece read(Decoder in) {
            return new Piece(in.varint(), in.varint(), in.bytes());
        }

        public void write(Encoder out) {
            out.varint(size).varint(position).bytes(bytes);
        }

        public boolean isReady() {
            return size >= 0;
        }
    }

    private record Source(
            long size, long position, @Nullable DiskFile file) {}

    private final LocalGroup group;
    private final SnapshotStore store;
    private final CompletableFuture<Source> source;
    private volatile boolean closed;

    /** Begins to prepare a state that has at least this position. */
    ReplicaExport(LocalGroup group, long leastPosition) {
        this.group = group;
        store = group.store();
        source = group.replica()
                .intake
                .barrier(Consistency.atLeast(leastPosition))
                .thenCompose(position -> group.calls.replayedPrefix())
                .thenCompose(prefix -> prepare(prefix, true));
    }

    /** If the state cannot be read, this is rejected as a conflict, since asking this replica again would not help. */
    public CompletableFuture<Piece> read(long offset) {
        CompletableFuture<Piece> piece = new CompletableFuture<>();
        source.thenApplyAsync(ready -> piece.isDone() ? Piece.NOT_YET : read(ready, offset), store.reader())
                .whenComplete((read, failure) -> {
                    if (failure == null) piece.complete(read);
                    else piece.completeExceptionally(refusal(Futures.unwrap(failure)));
                });
        Loop loop = group.services.environment().loop();
        if (!source.isDone()) loop.execute(() -> loop.schedule(PATIENCE_NANOS, () -> piece.complete(Piece.NOT_YET)));
        return piece;
    }

    public void close() {
        closed = true;
        source.thenAcceptAsync(ready -> SnapshotFile.closeQuietly(ready.file), store.reader());
    }

    private CompletableFuture<Source> prepare(long prefix, boolean mayRenew) {
        return group.calls
                .snapshotCovering(prefix)
                .thenComposeAsync(this::open, store.writer())
                .exceptionallyCompose(thrown -> {
                    Throwable failure = Futures.unwrap(thrown);
                    boolean slow = failure instanceof RejectedException refusal
                            && refusal.reason() == Reason.TIMED_OUT
                            && group.replica().snapshots.isWritingWell();
                    boolean again = slow || (mayRenew && failure instanceof IOException);
                    return again && !closed
                            ? prepare(prefix, slow && mayRenew)
                            : CompletableFuture.failedFuture(failure);
                });
    }

    private CompletableFuture<Source> open(long slot) {
        if (slot == 0) return CompletableFuture.completedFuture(new Source(0, 0, null));
        Replica replica = group.replica();
        try (SnapshotFile checked = store.open(slot)) {
            if (!checked.manifests().isEmpty())
                return replica.exports.freeze().thenApplyAsync(this::writeStreams, store.writer());
            long position = replica.history.read(checked.image()).position();
            DiskFile file = store.disk().open(store.nameOf(slot));
            return CompletableFuture.completedFuture(new Source(checked.size(), position, file));
        } catch (IOException e) {
            if (e instanceof SnapshotFile.DamagedException) replica.loop.post(() -> replica.snapshots.distrust(slot));
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Machines on disk have checkpoints, which a backup cannot hold. Their streams go to a file that has no name. */
    private Source writeStreams(Exports.Frozen frozen) {
        String name = SnapshotFile.partName(store.group(), "backup");
        DiskFile file = null;
        try (frozen) {
            file = store.disk().create(name);
            store.disk().delete(name);
            return new Source(frozen.writeTo(new FileStreams.Output(file)), frozen.position(), file);
        } catch (IOException | RuntimeException e) {
            SnapshotFile.closeQuietly(file);
            throw new CompletionException(e);
        }
    }

    private static Piece read(Source source, long offset) {
        byte[] bytes = new byte[(int) Math.max(0, Math.min(PIECE_BYTES, source.size - offset))];
        try {
            if (source.file != null) source.file.read(ByteBuffer.wrap(bytes), offset);
        } catch (IOException e) {
            throw new CompletionException(e);
        }
        return new Piece(source.size, source.position, bytes);
    }

    private RejectedException refusal(Throwable failure) {
        if (Fuse.isFatal(failure)) group.services.environment().loop().fuse().blow(failure);
        return new RejectedException(Reason.CONFLICT, "could not read the state: " + failure.getMessage(), failure);
    }
}
