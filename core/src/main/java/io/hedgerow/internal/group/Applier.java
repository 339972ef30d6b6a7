package io.hedgerow.internal.group;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.consensus.Batch;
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

    private final Replica replica;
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
    private volatile long failedPosition;

    Applier(Replica replica, Executor thread) {
        this.replica = replica;
        this.thread = thread;
        machines = new Machines(replica.definition.options().outOfOrderCommit());
        unapplied = replica.services.capacity().unapplied;
        pace = new ApplyPace(replica.services.loop());
    }

    void open(List<Supplier<StateMachine>> factories) {
        add("making its state machine", () -> {
            machines.open(factories, replica.definition.history());
            long ahead = machines.furthestDurablePosition();
            replica.post(() -> earliestSnapshot = ahead);
        });
    }

    void skip(List<Long> positions) {
        add("skipping a command", () -> machines.skip(positions));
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
            if (!early.take(batch, passed, machines)) return;
            byte[][] replies = new byte[callers.count()][];
            Commands.forEach(
                    batch.body(), (index, machine, command) -> replies[index] = machines.applyEarly(machine, command));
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
        add("taking a snapshot", () -> then.accept(machines.freeze()));
    }

    void restore(SnapshotFile file, long snapshotPosition) {
        add("restoring a snapshot", () -> {
            early.clear();
            machines.restore(file, snapshotPosition);
            position = snapshotPosition;
        });
        gathered.add(() -> SnapshotFile.closeQuietly(file));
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
        return failedPosition;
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
        boolean appliedEarly = early.onTurn(batch.id());
        try {
            if (appliedEarly) machines.passOver(replies.length);
            else
                Commands.forEach(batch.body(), (index, machine, command) -> {
                    byte[] reply = machines.apply(machine, command);
                    if (callers != null) replies[index] = reply;
                    pace.applied();
                });
        } catch (Throwable e) {
            if (!Fuse.isFatal(e)) failedPosition = machines.position();
            fail("applying the command at position " + machines.position(), e);
            return;
        }
        position = machines.position();
        Meters meters = replica.services.meters();
        meters.applyTime.accept(pace.end() - start);
        meters.applied.accept(position - before);
        if (callers == null) return;
        replica.intake.applied(callers);
        if (appliedEarly) return;
        replica.mastership.reveal(slot, () -> callers.complete(replica.callbacks(), replies, before));
    }

    private Runnable ask(Queries.Query query) {
        try {
            byte[] reply =
                    query.machine() == Queries.NO_MACHINE ? NO_REPLY : machines.query(query.machine(), query.bytes());
            Result result = new Result(reply, machines.positionOf(query.machine()));
            return () -> query.future().complete(result);
        } catch (Throwable e) {
            RejectedException failure = new RejectedException(Reason.QUERY_FAILED, "the query failed: " + e, e);
            return () -> query.future().completeExceptionally(failure);
        }
    }

    private void fail(String activity, Throwable failure) {
        stopped = true;
        if (Fuse.isFatal(failure)) {
            // It says nothing of the command, so the way on is a restart and not a skip.
            replica.fuse().blow(failure);
            return;
        }
        LOG.error("{} failed in {}", replica, activity, failure);
        replica.post(() -> replica.halt("it failed in " + activity + ": " + failure));
    }
}
