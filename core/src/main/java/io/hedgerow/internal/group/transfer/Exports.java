package io.hedgerow.internal.group.transfer;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.order.EarlyCommit;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.storage.SnapshotFile;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Freezes the state as streams, for those who can do nothing with a checkpoint: a backup, and a member whose machine is in
 * memory. It belongs to the loop, except that any thread may {@link #freeze}.
 */
public final class Exports {
    /** The sections of a snapshot that has not been written. Whoever gets it must close it. */
    public record Frozen(long slot, long position, long generation, List<Snapshot> sections) implements AutoCloseable {
        public long writeTo(OutputStream out) throws IOException {
            return SnapshotFile.write(out, sections, List.of());
        }

        @Override
        public void close() {
            sections.forEach(Snapshot::close);
        }
    }

    private final ReplicaLoop loop;
    private final History history;
    private final Applier applier;
    private final EarlyCommit earlyCommit;
    private final Queue<CompletableFuture<Frozen>> awaited = new ConcurrentLinkedQueue<>();

    public Exports(ReplicaLoop loop, History history, Applier applier, EarlyCommit earlyCommit) {
        this.loop = loop;
        this.history = history;
        this.applier = applier;
        this.earlyCommit = earlyCommit;
    }

    /** Completes on one of the node's own threads, or is rejected if the replica stops first. */
    public CompletableFuture<Frozen> freeze() {
        CompletableFuture<Frozen> frozen = new CompletableFuture<>();
        awaited.add(frozen);
        frozen.whenComplete((done, failure) -> awaited.removeIf(CompletableFuture::isDone));
        loop.post(() -> earlyCommit.whenAtPrefix(() -> begin(frozen)));
        if (loop.isStopped()) stop();
        return frozen;
    }

    public void stop() {
        RejectedException refusal = new RejectedException(Reason.STOPPED, String.valueOf(loop.whyStopped()));
        for (CompletableFuture<Frozen> frozen : awaited) frozen.completeExceptionally(refusal);
    }

    private void begin(CompletableFuture<Frozen> future) {
        long slot = history.prefix();
        long position = history.position();
        if (slot == 0 || !applier.canFreezeAt(position)) {
            future.completeExceptionally(new RejectedException(Reason.STOPPED, loop.label() + " is being repaired"));
            return;
        }
        long generation = applier.isRestoring() ? 0 : applier.trail().generation();
        applier.freeze(OptionalLong.empty(), sections -> {
            Frozen frozen = new Frozen(slot, position, generation, sections);
            if (!future.complete(frozen)) frozen.close();
        });
    }
}
