package io.hedgerow.internal.group;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.env.Fuse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries work from the loop to a group's state machines, in order and one hand-over a turn. So a query or a snapshot
 * sees every batch that was added before it, and none that was added after. After the first failure of a state machine
 * nothing more runs, and the replica halts; if it is the process that failed, the node stops.
 */
final class Applier {
    private static final Logger LOG = LoggerFactory.getLogger(Applier.class);
    private static final byte[] NO_REPLY = new byte[0];

    /** What a group may always have waiting, however much the others have. */
    private static final long FAIR_BYTES = 64 << 10;

    private interface Work {
        void run() throws IOException;
    }

    /**
     * The command on which a state machine threw.
     *
     * @param neverApplied whether it is certain that no earlier start of this member applied it
     */
    record Failure(long position, BatchId batch, boolean neverApplied) {}

    private final Replica replica;
    private final HaltNote haltNote;
    private final Executor thread;
    private final Budget unapplied;
    private final Machines machines;
    private final EarlyBatches early = new EarlyBatches();
    private final ApplyPace pace;
    private final AtomicLong waitingBytes = new AtomicLong();
    private List<Runnable> gathered = new ArrayList<>();
    private volatile long earliestSnapshot = Long.MAX_VALUE;
    private volatile boolean wakeOnProgress;
    private volatile boolean stopped;
    private volatile long position;
    private volatile @Nullable Failure failure;
    private int restores;

    Applier(Replica replica, Executor thread, HaltNote haltNote) {
        this.haltNote = haltNote;
        this.replica = replica;
        this.thread = thread;
        machines = new Machines(replica.definition.options().outOfOrderCommit());
        unapplied = replica.services.capacity().unapplied;
        pace = new ApplyPace(replica.services.loop());
    }

    void open(List<Supplier<StateMachine>> factories) {
        restores++;
        add("making its state machine", () -> {
            machines.open(factories, replica.definition.history());
            long ahead = machines.furthestDurablePosition();
            replica.post(() -> {
                earliestSnapshot = ahead;
                restored();
            });
        });
    }

    void skip(List<Long> positions) {
        add("skipping a command", () -> {
            machines.skip(positions);
            keepWhatWasApplied();
        });
    }

    /** Applies a batch, and answers its callers if they are on this member. */
    void apply(Batch batch, long slot, @Nullable Commands callers) {
        int size = batch.body().length + PendingCalls.CALL_OVERHEAD_BYTES;
        waitingBytes.addAndGet(size);
        unapplied.take(size);
        gathered.add(() -> {
            if (!stopped) applyNow(batch, slot, callers);
            waitingBytes.addAndGet(-size);
            unapplied.release(size);
            if (wakeOnProgress) {
                wakeOnProgress = false;
                replica.wakeFromOutside();
            }
        });
    }

    /** Applies one of this member's batches now and answers its callers, if it commutes with those that it passes. */
    void applyEarly(Batch batch, List<Batch> passed, Commands callers) {
        add("applying a command ahead of its turn; a restart will show its position", () -> {
            long[] hashes = early.take(batch, passed, machines);
            if (hashes == null) return;
            byte[][] replies = new byte[callers.count()][];
            try {
                Commands.forEach(batch.body(), (index, machine, command) -> {
                    replies[index] = machines.applyEarly(machine, command);
                    hashes[index] = machines.trail.hash(replies[index]);
                });
            } catch (Throwable e) {
                if (!Fuse.isFatal(e)) haltNote.record(batch.id(), Long.MAX_VALUE, replica.incarnation);
                throw e;
            }
            callers.complete(replica.callbacks(), replies, Commands.NO_POSITION);
            replica.post(() -> replica.count("batch.applied_early"));
        });
    }

    void answer(Queries queries) {
        long slot = replica.history().prefix();
        add("answering a query", () -> {
            List<Runnable> completions = new ArrayList<>();
            for (Queries.Query query : queries.list()) completions.add(ask(query));
            Runnable end = () -> queries.end(replica.callbacks(), completions);
            if (queries.behindBarrier) replica.mastership.reveal(slot, end);
            else end.run();
        });
    }

    /**
     * Whether the state is that of this position, once applied. After a crash a machine's own disk can be ahead of the
     * log, and a member that restored such a snapshot would apply the difference twice.
     */
    boolean canFreezeAt(long historyPosition) {
        return historyPosition >= earliestSnapshot;
    }

    /** The same of what has been applied so far; for any thread. */
    boolean canFreezeYet() {
        return canFreezeAt(position);
    }

    /** Hands frozen views of the state, as of the present prefix, to an action on the apply thread. */
    void freeze(Consumer<List<Snapshot>> then) {
        add("taking a snapshot", () -> {
            List<Snapshot> views = machines.freeze();
            views.add(machines.trail.freeze());
            then.accept(views);
        });
    }

    void restore(SnapshotFile file, long snapshotPosition) {
        restores++;
        add("restoring a snapshot", () -> {
            early.clear();
            machines.restore(file, snapshotPosition);
            position = snapshotPosition;
            replica.post(this::restored);
        });
        gathered.add(() -> SnapshotFile.closeQuietly(file));
    }

    /** Whether the state machines are being made or restored, so that the trail is not yet that of the history. */
    boolean isRestoring() {
        return restores > 0;
    }

    Trail trail() {
        return machines.trail;
    }

    void flush() {
        if (gathered.isEmpty()) return;
        List<Runnable> work = gathered;
        gathered = new ArrayList<>();
        thread.execute(() -> work.forEach(Runnable::run));
    }

    /** Whether ordering must wait for the state machine. If so, the replica is woken when that has got on. */
    boolean isCongested() {
        if (!isOverShare()) return false;
        wakeOnProgress = true;
        return isOverShare();
    }

    /** How many commands the state machine gets through in a second; for any thread. */
    long affordableBacklog() {
        return pace.commandsPerSecond();
    }

    long position() {
        return position;
    }

    /** Whether a client's entry, at a position that has been applied, was passed over. */
    boolean isVoid(long entryPosition) {
        return machines.sessions.isVoid(entryPosition);
    }

    /** The position of the command on which a state machine threw, or 0. */
    long failedPosition() {
        Failure known = failure;
        return known == null ? 0 : known.position();
    }

    @Nullable
    Failure failure() {
        return failure;
    }

    /** Drops the work that is left and closes the state machines. */
    CompletableFuture<Void> stop() {
        stopped = true;
        flush();
        CompletableFuture<Void> closed = new CompletableFuture<>();
        thread.execute((Fuse.Release) () -> {
            try {
                machines.close();
            } catch (Throwable e) {
                LOG.warn("A state machine of {} failed to close", replica, e);
            } finally {
                closed.complete(null);
            }
        });
        return closed;
    }

    private void restored() {
        restores--;
        replica.crossCheck.stateReplaced();
    }

    /**
     * A skip that comes after the command was applied here must not undo it, since it may have been acknowledged. A
     * snapshot keeps a restart from doing so. If others did skip it, the comparison of states shows that.
     */
    private void keepWhatWasApplied() {
        long kept = machines.lastSkipTooLate();
        if (kept != 0) replica.post(() -> replica.snapshots.preserve(kept));
    }

    private boolean isOverShare() {
        return waitingBytes.get() > FAIR_BYTES && unapplied.isSpent();
    }

    private void add(String activity, Work work) {
        gathered.add(() -> {
            try {
                if (!stopped) work.run();
            } catch (Throwable e) {
                fail(activity, e);
            }
        });
    }

    private void applyNow(Batch batch, long slot, @Nullable Commands callers) {
        long before = machines.position();
        byte[][] replies = new byte[callers == null ? 0 : callers.count()][];
        long start = pace.begin();
        long[] earlyHashes = early.onTurn(batch.id());
        try {
            if (earlyHashes != null) machines.passOver(earlyHashes);
            else
                Commands.forEach(batch.body(), (index, machine, command) -> {
                    byte[] reply = machines.apply(machine, command);
                    if (callers != null) replies[index] = reply;
                    pace.applied();
                });
        } catch (Throwable e) {
            if (!Fuse.isFatal(e)) {
                boolean neverApplied = haltNote.record(batch.id(), slot, replica.incarnation);
                failure = new Failure(machines.position(), batch.id(), neverApplied);
            }
            fail("applying the command at position " + machines.position(), e);
            return;
        }
        position = machines.position();
        try {
            machines.mark(early.isAhead());
        } catch (Throwable e) {
            fail("computing the digest at position " + position, e);
            return;
        }
        if (earlyHashes != null) keepWhatWasApplied();
        Meters meters = replica.services.meters();
        meters.applyTime.accept(pace.end() - start);
        meters.applied.accept(position - before);
        if (callers == null) return;
        replica.intake.applied(callers);
        if (earlyHashes != null) return;
        replica.mastership.reveal(slot, () -> callers.complete(replica.callbacks(), replies, before));
    }

    private Runnable ask(Queries.Query query) {
        try {
            byte[] reply =
                    query.machine() == Queries.NO_MACHINE ? NO_REPLY : machines.query(query.machine(), query.bytes());
            Result result = new Result(reply, machines.positionOf(query.machine()));
            return () -> query.future().complete(result);
        } catch (Throwable e) {
            RejectedException refusal = new RejectedException(Reason.QUERY_FAILED, "the query failed: " + e, e);
            return () -> query.future().completeExceptionally(refusal);
        }
    }

    private void fail(String activity, Throwable cause) {
        stopped = true;
        if (Fuse.isFatal(cause)) {
            // It says nothing of the command, so the way on is a restart and not a skip.
            replica.fuse().blow(cause);
            return;
        }
        LOG.error("{} failed in {}", replica, activity, cause);
        replica.post(() -> replica.halt("it failed in " + activity + ": " + cause));
    }
}
