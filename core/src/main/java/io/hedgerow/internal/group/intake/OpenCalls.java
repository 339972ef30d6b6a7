package io.hedgerow.internal.group.intake;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.group.base.ReplicaLoop;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The loop's side of the {@link Intake}. It takes calls from there, and ends those that outlive their deadline or the
 * replica, wherever on their way they are by then.
 */
public final class OpenCalls {
    private final ReplicaLoop loop;
    private final Intake intake;
    private final Callbacks callbacks;
    private final Supplier<String> whyLate;
    private final PriorityQueue<PendingCalls> open =
            new PriorityQueue<>(1, Comparator.comparingLong(each -> each.deadline));

    /** Failed already, but still charged to the budget: a batch in flight outlives its callers. */
    private final List<PendingCalls> overdue = new ArrayList<>();
    /** What this step has taken. If an error cuts the step short before these are safe elsewhere, they are failed. */
    private List<Queries.Query> takenQueries = List.of();

    private @Nullable Commands takenCommands;

    public OpenCalls(ReplicaLoop loop, Intake intake, Callbacks callbacks, Supplier<String> whyLate) {
        this.loop = loop;
        this.intake = intake;
        this.callbacks = callbacks;
        this.whyLate = whyLate;
    }

    /** Whether {@link #takeCommands} would give a batch. */
    public boolean hasCommands(int atLeast) {
        return intake.hasCommands(atLeast);
    }

    /** See {@link Intake#takeCommands}. */
    public @Nullable Commands takeCommands(int atLeast) {
        takenCommands = intake.takeCommands(atLeast);
        if (takenCommands == null) return null;
        open.add(takenCommands);
        for (Commands merged : takenCommands.merged()) open.add(merged);
        return takenCommands;
    }

    /** The queries that have arrived. Each must be added to some {@link #openQueries} within this step. */
    public List<Queries.Query> takeQueries() {
        takenQueries = intake.takeQueries();
        return takenQueries;
    }

    public Queries openQueries(boolean behindBarrier) {
        Queries queries = intake.newQueries(behindBarrier);
        open.add(queries);
        return queries;
    }

    /** An empty batch, for which nobody waits. */
    public Commands noCommands() {
        return intake.noCommands();
    }

    /** Notes that all that was taken has been dealt with. */
    public void forgetTaken() {
        takenQueries = List.of();
        takenCommands = null;
    }

    /** The deadline of a call that begins now. */
    public long deadline() {
        return intake.deadline();
    }

    /** Rejects the commands that have waited out their deadline without being taken. */
    public void expireWaiting(long now) {
        intake.expire(now, whyLate);
    }

    /** Fails a batch that will never be applied here. */
    public void abandon(Commands commands, Reason reason, String why) {
        intake.abandon(commands, reason, why);
    }

    public void step(long now) {
        if (!overdue.isEmpty()) overdue.removeIf(PendingCalls::isFinished);
        for (PendingCalls first = open.peek(); first != null; first = open.peek()) {
            if (!first.isFinished()) {
                if (!loop.isDue(first.deadline, now)) return;
                first.timeOut(whyLate.get());
                overdue.add(first);
            }
            open.remove();
        }
    }

    public void resume() {
        intake.resume();
    }

    /** Ends all calls, and rejects new ones until {@link #resume}. Batches in flight still take their course. */
    public void suspend(String why) {
        intake.suspend(why);
        for (PendingCalls calls : open) calls.fail(Reason.STOPPED, why);
    }

    /** Ends all calls for good. */
    public void stop(String why) {
        if (takenCommands != null) abandon(takenCommands, Reason.STOPPED, why);
        List<Queries.Query> midway = takenQueries;
        RejectedException refusal = new RejectedException(Reason.STOPPED, why);
        callbacks.forEach(midway.size(), index -> midway.get(index).future().completeExceptionally(refusal));
        intake.suspend(why);
        forgetTaken();
        overdue.addAll(open);
        open.clear();
        for (PendingCalls calls : overdue) {
            calls.fail(Reason.STOPPED, why);
            calls.finish();
        }
        overdue.clear();
    }
}
