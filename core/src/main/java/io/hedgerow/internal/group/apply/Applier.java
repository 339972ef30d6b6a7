package io.hedgerow.internal.group.apply;

import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.checkpoint.Checkpoints;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.future.CallFuture;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.intake.Commands;
import io.hedgerow.internal.group.intake.PendingCalls;
import io.hedgerow.internal.group.intake.Queries;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.shared.Budget;
import io.hedgerow.internal.storage.SnapshotFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The loop's side of applying. It gathers work for the {@link ApplyWorker} and hands it over once a step, in order. So a
 * query or a snapshot sees every batch that was added before it, and none that was added after.
 */
public final class Applier {
    /** What a group may always have waiting, however much the others have. */
    private static final long FAIR_BYTES = 64 << 10;

    private final ReplicaLoop loop;
    private final History history;
    private final ApplyWorker worker;
    private final Supplier<Executor> diskThread;
    private final Budget unapplied;
    private final Runnable onStateReplaced;
    private final AtomicLong waitingBytes = new AtomicLong();
    private List<Runnable> gathered = new ArrayList<>();
    private volatile long earliestSnapshot = Long.MAX_VALUE;
    private volatile boolean wakeOnProgress;
    private int restores;
    private long lastSkip;
    private Executor thread;
    /** Null until the machines have been made. Until then it is not known on which thread they must run. */
    private @Nullable List<Integer> onDisk;

    public Applier(
            ReplicaLoop loop,
            History history,
            ApplyWorker worker,
            Executor thread,
            Supplier<Executor> diskThread,
            Budget unapplied,
            Runnable onStateReplaced) {
        this.loop = loop;
        this.history = history;
        this.worker = worker;
        this.thread = thread;
        this.diskThread = diskThread;
        this.unapplied = unapplied;
        this.onStateReplaced = onStateReplaced;
    }

    public void open(List<Supplier<StateMachine>> factories, Checkpoints checkpoints) {
        restores++;
        add("making its state machine", () -> {
            long ahead = worker.open(factories, checkpoints);
            List<Integer> indexes = worker.machines.indexesOnDisk();
            loop.post(() -> {
                earliestSnapshot = ahead;
                onDisk = indexes;
                if (!indexes.isEmpty()) thread = diskThread.get();
                restored();
            });
        });
        handOver();
    }

    /** The indexes of the machines that keep their state on disk; null until the machines have been made. */
    public @Nullable List<Integer> machinesOnDisk() {
        return onDisk;
    }

    /** For the snapshot writer. */
    public void prepareCheckpoint() throws IOException {
        worker.machines.prepareCheckpoint();
    }

    public void skip(List<Long> positions) {
        for (long position : positions) lastSkip = Math.max(lastSkip, position);
        add("skipping a command", () -> worker.skip(positions));
    }

    /** Whether a command that is ruled out is still to come. Only its position tells which one that is. */
    public boolean awaitsSkip() {
        return lastSkip > history.position();
    }

    /** Applies a batch that follows this position, and answers its callers if they are on this member. */
    public void apply(Batch batch, long slot, long positionBefore, @Nullable Commands callers) {
        int size = batch.body().length + PendingCalls.CALL_OVERHEAD_BYTES;
        waitingBytes.addAndGet(size);
        unapplied.take(size);
        gathered.add(() -> {
            worker.apply(batch, slot, positionBefore, callers);
            waitingBytes.addAndGet(-size);
            unapplied.release(size);
            if (wakeOnProgress) {
                wakeOnProgress = false;
                loop.wakeFromOutside();
            }
        });
    }

    /** Applies one of this member's batches now and answers its callers, if it commutes with those that it passes. */
    public void applyEarly(Batch batch, List<Batch> passed, Commands callers) {
        add(
                "applying a command ahead of its turn; a restart will show its position",
                () -> worker.applyEarly(batch, passed, callers));
    }

    /** Applies a batch now that the core has found ready, and answers its callers if they are on this member. */
    public void applyReady(Batch batch, @Nullable Commands callers) {
        add(
                "applying a command ahead of its turn; a restart will show its position",
                () -> worker.applyReady(batch, callers));
    }

    /** Asks the state machines what a batch conflicts with, and brings the answer back to the loop. */
    public void findFootprint(Batch batch, Consumer<Buckets> then) {
        add("finding what a command conflicts with", () -> {
            Buckets buckets = Footprint.of(batch, worker.machines).buckets();
            loop.post(() -> then.accept(buckets));
        });
    }

    /** Runs a task on the loop, once all that was added before it has been applied. */
    public void afterApplying(Runnable task) {
        add("catching up with its log", () -> loop.post(task));
    }

    public void answer(Queries queries) {
        long slot = history.prefix();
        add("answering a query", () -> worker.answer(queries, slot));
    }

    /**
     * Whether the state is that of this position, once applied. After a crash a machine's own disk can be ahead of the
     * log, and a member that restored such a snapshot would apply the difference twice. For any thread.
     */
    public boolean canFreezeAt(long position) {
        return position >= earliestSnapshot;
    }

    /**
     * Hands the sections of a snapshot, as of the present prefix, to an action on the apply thread.
     *
     * @param checkpoint the id of the folders that machines on disk are to fill; empty to have them give streams too
     */
    public void freeze(OptionalLong checkpoint, Consumer<List<Snapshot>> then) {
        long position = history.position();
        byte[] image = history.image();
        add("taking a snapshot", () -> {
            List<Snapshot> sections = worker.freeze(position, checkpoint);
            sections.add(0, out -> out.write(image));
            then.accept(sections);
        });
    }

    public void restore(SnapshotFile file, long position) {
        restores++;
        add("restoring a snapshot", () -> {
            worker.restore(file, position);
            loop.post(this::restored);
        });
        gathered.add(() -> SnapshotFile.closeQuietly(file));
    }

    /** Whether the state machines are being made or restored, so that their hashes are not yet those of the history. */
    public boolean isRestoring() {
        return restores > 0;
    }

    public HashTrail trail() {
        return worker.machines.trail;
    }

    public void flush() {
        if (onDisk != null) handOver();
    }

    private void handOver() {
        if (gathered.isEmpty()) return;
        List<Runnable> work = gathered;
        gathered = new ArrayList<>();
        thread.execute(() -> {
            CallFuture.inStateMachine(true);
            try {
                work.forEach(Runnable::run);
            } finally {
                CallFuture.inStateMachine(false);
            }
        });
    }

    /** Whether ordering must wait for the state machine. If so, the replica is woken when that has got on. */
    public boolean isCongested() {
        if (!isOverShare()) return false;
        wakeOnProgress = true;
        return isOverShare();
    }

    /** The position of the last command applied; for any thread. */
    public long position() {
        return worker.position;
    }

    /** Whether a client's entry or an envelope, at a position that has been applied, was passed over. */
    public boolean isVoid(long entryPosition) {
        return worker.machines.sessions.voidRuns.contains(entryPosition);
    }

    /** The position of the command on which a state machine threw, or 0. */
    public long failedPosition() {
        ApplyWorker.Failure known = failure();
        return known == null ? 0 : known.position();
    }

    public ApplyWorker.@Nullable Failure failure() {
        return worker.failure;
    }

    /** Drops the work that is left and closes the state machines. */
    public CompletableFuture<Void> stop() {
        worker.stopped = true;
        handOver();
        CompletableFuture<Void> closed = new CompletableFuture<>();
        thread.execute((Fuse.Release) () -> worker.close(closed));
        return closed;
    }

    private void restored() {
        restores--;
        onStateReplaced.run();
    }

    private boolean isOverShare() {
        return waitingBytes.get() > FAIR_BYTES && unapplied.isSpent();
    }

    private void add(String activity, ApplyWorker.Work work) {
        gathered.add(() -> worker.attempt(activity, work));
    }
}
