package io.hedgerow.internal.group.apply;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.checkpoint.Checkpoints;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.future.CallFuture;
import io.hedgerow.internal.group.base.DiskTrouble;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.context.GroupState;
import io.hedgerow.internal.group.context.Versions;
import io.hedgerow.internal.group.intake.Commands;
import io.hedgerow.internal.group.intake.HeldResults;
import io.hedgerow.internal.group.intake.Intake;
import io.hedgerow.internal.group.intake.Queries;
import io.hedgerow.internal.history.CommandList;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.storage.SnapshotFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The apply thread's side of applying: it runs the state machines and answers callers. After a machine's first failure
 * nothing more runs, since its state may be half changed, and the replica halts. If it is the process that failed, the
 * node stops. The loop touches only the volatile fields.
 */
public final class ApplyWorker {
    private static final Logger LOG = LoggerFactory.getLogger(ApplyWorker.class);

    interface Work {
        void run() throws IOException;
    }

    /**
     * The command on which a state machine threw.
     *
     * @param neverApplied whether it is certain that no earlier start of this member applied it
     */
    public record Failure(long position, BatchId batch, boolean neverApplied) {}

    final Machines machines;
    volatile boolean stopped;
    volatile long position;
    volatile @Nullable Failure failure;
    private final ReplicaLoop loop;
    private final Definition definition;
    private final long incarnation;
    private final HaltNote haltNote;
    private final ApplyPace pace;
    private final Intake intake;
    private final HeldResults results;
    private final Meters meters;
    private final LongConsumer preserve;
    private final Consumer<DiskTrouble> troubles;
    private final EarlyBatches early = new EarlyBatches();

    /**
     * @param preserve is called on the loop, and sees to it that a snapshot holds the command at a position
     * @param troubles is called on any thread, and has the replica start over
     */
    public ApplyWorker(
            ReplicaLoop loop,
            Definition definition,
            long incarnation,
            HaltNote haltNote,
            GroupState state,
            ApplyPace pace,
            Intake intake,
            HeldResults results,
            Meters meters,
            LongConsumer preserve,
            Consumer<DiskTrouble> troubles) {
        this.loop = loop;
        this.definition = definition;
        this.incarnation = incarnation;
        this.haltNote = haltNote;
        this.pace = pace;
        this.intake = intake;
        this.results = results;
        this.meters = meters;
        this.preserve = preserve;
        this.troubles = troubles;
        machines = new Machines(definition.options(), state);
    }

    /** Returns the furthest position that any machine has on a disk of its own. */
    long open(List<Supplier<StateMachine>> factories, Checkpoints checkpoints) {
        CallFuture.inStateMachine(false); // a factory may open another group
        machines.make(
                factories,
                definition.history(),
                checkpoints,
                what -> troubles.accept(new DiskTrouble(DiskTrouble.Kind.REPORTED, what)));
        CallFuture.inStateMachine(true);
        return machines.furthestDurablePosition();
    }

    void skip(List<Long> positions) {
        machines.skip(positions);
        keepWhatWasApplied();
    }

    void apply(Batch batch, long slot, long before, @Nullable Commands callers) {
        if (stopped) return;
        if (machines.position() != before) {
            fail(
                    "applying a batch",
                    new InvariantViolation("the state is not at the history's position", machines.position(), before));
            return;
        }
        attempt("opening its state machine", () -> {
            machines.requireOpen();
            machines.state.begin(CommandList.stampOf(batch.body()));
        });
        if (stopped) return;
        byte[][] replies = new byte[callers == null ? 0 : callers.count()][];
        long start = pace.begin();
        long[] earlyHashes = early.onTurn(batch.id());
        try {
            if (earlyHashes != null) machines.passOver(earlyHashes);
            else
                CommandList.forEach(batch.body(), (index, machine, command) -> {
                    byte[] reply = machines.apply(machine, command);
                    if (callers != null) replies[index] = reply;
                    pace.applied();
                });
        } catch (Throwable e) {
            if (!Fuse.isFatal(e) && troubleBehind(e) == null) {
                boolean neverApplied = haltNote.record(batch.id(), slot, incarnation);
                failure = new Failure(machines.position(), batch.id(), neverApplied);
            }
            fail("applying the command at position " + machines.position(), e);
            return;
        }
        position = machines.position();
        try {
            machines.endBatch();
            machines.mark(early.isAhead());
        } catch (Throwable e) {
            fail("ending the batch, or computing the digest, at position " + position, e);
            return;
        }
        if (earlyHashes != null) keepWhatWasApplied();
        if (machines.state.takeNews()) loop.wakeFromOutside();
        meters.applyTime.accept(pace.end() - start);
        meters.applied.accept(position - before);
        if (callers == null) return;
        intake.applied(callers);
        if (earlyHashes == null) results.reveal(slot, () -> callers.complete(replies, before));
    }

    void applyEarly(Batch batch, List<Batch> passed, Commands callers) {
        long[] hashes = early.take(batch, passed, machines);
        if (hashes != null) applyAhead(batch, hashes, callers);
    }

    void applyReady(Batch batch, @Nullable Commands callers) {
        applyAhead(batch, early.takeReady(batch), callers);
    }

    private void applyAhead(Batch batch, long[] hashes, @Nullable Commands callers) {
        byte[][] replies = new byte[hashes.length][];
        pace.begin();
        try {
            CommandList.forEach(batch.body(), (index, machine, command) -> {
                replies[index] = machines.applyEarly(machine, command);
                hashes[index] = machines.trail.hash(replies[index]);
                pace.applied();
            });
        } catch (Throwable e) {
            if (!Fuse.isFatal(e)) haltNote.record(batch.id(), Long.MAX_VALUE, incarnation);
            throw e;
        }
        pace.end();
        if (callers == null) return;
        callers.complete(replies, Commands.NO_POSITION);
        loop.post(() -> loop.count("batch.applied_early"));
    }

    void answer(Queries queries, long slot) throws IOException {
        machines.requireOpen();
        List<Runnable> completions = new ArrayList<>();
        for (Queries.Query query : queries.list()) completions.add(ask(query));
        if (queries.behindBarrier) results.reveal(slot, () -> queries.end(completions));
        else queries.end(completions);
    }

    /** A snapshot that held more or less than its position says would corrupt every member that restored it. */
    List<Snapshot> freeze(long historyPosition, OptionalLong checkpoint) throws IOException {
        machines.requireOpen();
        if (machines.position() != historyPosition || early.isAhead()) {
            throw new InvariantViolation(
                    "a snapshot would not match its position", machines.position(), historyPosition);
        }
        List<Snapshot> views = machines.freeze(checkpoint);
        views.add(machines.trail.freeze());
        return views;
    }

    void restore(SnapshotFile file, long snapshotPosition) throws IOException {
        early.clear();
        machines.restore(file, snapshotPosition);
        position = snapshotPosition;
    }

    void close(CompletableFuture<Void> closed) {
        try {
            machines.close();
        } catch (Throwable e) {
            LOG.warn("A state machine of {} failed to close", loop.label(), e);
        } finally {
            closed.complete(null);
        }
    }

    void attempt(String activity, Work work) {
        try {
            if (!stopped) work.run();
        } catch (Throwable e) {
            fail(activity, e);
        }
    }

    /**
     * A skip that comes after the command was applied here must not undo it, since it may have been acknowledged. A
     * snapshot keeps a restart from doing so. If others did skip it, the comparison of states shows that.
     */
    private void keepWhatWasApplied() {
        long kept = machines.lastSkipTooLate();
        if (kept != 0) loop.post(() -> preserve.accept(kept));
    }

    private Runnable ask(Queries.Query query) {
        try {
            byte[] reply = machines.query(query.machine(), query.bytes());
            Result result = new Result(reply, machines.positionOf(query.machine()));
            return () -> query.future().complete(result);
        } catch (Throwable e) {
            if (troubleBehind(e) != null) throw e;
            RejectedException refusal = query.machine() < 0 && e instanceof RejectedException own
                    ? own
                    : new RejectedException(Reason.QUERY_FAILED, "the query failed: " + e, e);
            return () -> query.future().completeExceptionally(refusal);
        }
    }

    private @Nullable DiskTrouble troubleBehind(Throwable failure) {
        return machines.hasAnyOnDisk() ? DiskTrouble.behind(failure) : null;
    }

    private void fail(String activity, Throwable cause) {
        stopped = true;
        if (Fuse.isFatal(cause)) {
            // It says nothing of the command, so the way on is a restart and not a skip.
            loop.fuse().blow(cause);
            return;
        }
        DiskTrouble trouble = troubleBehind(cause);
        if (trouble != null) {
            troubles.accept(trouble);
            return;
        }
        if (cause instanceof Versions.OutdatedException) {
            loop.post(() -> loop.halt(String.valueOf(cause.getMessage())));
            return;
        }
        LOG.error("{} failed in {}", loop.label(), activity, cause);
        loop.post(() -> loop.halt("it failed in " + activity + ": " + cause));
    }
}
