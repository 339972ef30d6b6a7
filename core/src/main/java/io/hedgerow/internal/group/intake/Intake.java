package io.hedgerow.internal.group.intake;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.future.Futures;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.history.CommandList;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Budget;
import io.hedgerow.internal.shared.Meters;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where callers' threads meet the loop: commands gather into batches here, and queries into a list. There is no timer.
 * The loop takes whatever has gathered when it is ready for more, and is woken only if it said that it is.
 *
 * <p>Batches leave in the order in which their commands were admitted. Every admitted call is charged to the budget, and
 * is either failed here or taken by the loop, whose {@link OpenCalls} then see that it ends. Thread-safe.
 */
public final class Intake {
    /** More commands than a batch that is still open can have. */
    public static final int ONLY_FULL = Integer.MAX_VALUE;

    /** How old a batch may be for new commands to join it still, and share its deadline. */
    private static final long SHARED_DEADLINE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final ReplicaLoop loop;
    private final Limits limits;
    private final Budget budget;
    private final Callbacks callbacks;
    private final Meters meters;
    private final LongSupplier commandsPerSecond;
    private final Deque<Commands> full = new ArrayDeque<>(1);
    private @Nullable Commands open;
    private List<Queries.Query> queries = List.of();

    private int expectedCount;
    private int expectedBytes;

    /** The size of the open batch at which a caller wakes the loop; {@link #ONLY_FULL} while no caller needs to. */
    private int wakeAtCount = 1;

    private long admitted;
    private @Nullable String stopped;
    private volatile boolean hasQueries;
    private volatile boolean hasCommands;

    /** How many of the admitted commands have been applied, or never will be here. */
    private final AtomicLong departed = new AtomicLong();

    /** {@code commandsPerSecond} is how fast the state machines are. No more than a second of their work is admitted. */
    public Intake(
            ReplicaLoop loop,
            Limits limits,
            Budget budget,
            Callbacks callbacks,
            Meters meters,
            LongSupplier commandsPerSecond) {
        this.loop = loop;
        this.limits = limits;
        this.budget = budget;
        this.callbacks = callbacks;
        this.meters = meters;
        this.commandsPerSecond = commandsPerSecond;
    }

    public CompletableFuture<Result> submit(int machine, byte[] command) {
        CompletableFuture<Result> future = loop.newFuture();
        boolean wake;
        synchronized (this) {
            RejectedException refusal =
                    admit(machine, command, admitted - departed.get() >= commandsPerSecond.getAsLong());
            if (refusal != null) return CompletableFuture.failedFuture(refusal);
            try {
                gather(machine, command, future);
            } catch (Error failure) {
                // Half a command in the open batch would shift all those after it, on every member.
                loop.fuse().blow(failure);
                throw failure;
            }
            wake = wakeAtCount != ONLY_FULL && (open == null || open.count() >= wakeAtCount || !full.isEmpty());
            if (wake) wakeAtCount = ONLY_FULL;
        }
        if (wake) wakeLoop();
        return future;
    }

    private void gather(int machine, byte[] command, CompletableFuture<Result> future) {
        if (open != null && open.sizeBytes() + command.length > limits.maxBatchBytes()) closeOpen();
        if (open == null) {
            open = new Commands(
                    deadline(), budget, callbacks, meters, expectedCount, Math.max(expectedBytes, command.length));
            hasCommands = true;
        }
        open.add(machine, command, future);
        open.charge(PendingCalls.cost(command));
        admitted++;
        if (open.count() >= limits.maxBatchCommands()) closeOpen();
    }

    /** Later callers count on this one to have woken the loop. */
    private void wakeLoop() {
        try {
            loop.wakeFromOutside();
        } catch (Error failure) {
            loop.fuse().blow(failure);
            throw failure;
        }
    }

    /** Adds a query or, with {@link Queries#NO_MACHINE}, a barrier. */
    public CompletableFuture<Result> query(int machine, byte[] query, Consistency consistency) {
        CompletableFuture<Result> future = loop.newFuture();
        boolean wake;
        synchronized (this) {
            RejectedException refusal = admit(machine, query, false);
            if (refusal != null) return CompletableFuture.failedFuture(refusal);
            wake = queries.isEmpty();
            try {
                if (wake) queries = new ArrayList<>();
                queries.add(new Queries.Query(machine, query.clone(), consistency, future));
            } catch (Error failure) {
                budget.release(PendingCalls.cost(query));
                throw failure;
            }
            hasQueries = true;
        }
        if (wake) wakeLoop();
        return future;
    }

    /** Completes with the position of a state that is as fresh as asked. */
    public CompletableFuture<Long> barrier(Consistency consistency) {
        return Futures.map(query(Queries.NO_MACHINE, new byte[0], consistency), Result::position);
    }

    /** The queries that have arrived, already charged to the budget. */
    List<Queries.Query> takeQueries() {
        if (!hasQueries) return List.of();
        synchronized (this) {
            List<Queries.Query> taken = queries;
            queries = List.of();
            hasQueries = false;
            return taken;
        }
    }

    boolean hasCommands(int atLeast) {
        if (!hasCommands) return false;
        synchronized (this) {
            return !full.isEmpty() || (open != null && open.count() >= atLeast);
        }
    }

    /**
     * Takes the oldest batch, if it is full or has at least this many commands. If there is none, the loop is woken when
     * there is, unless it asked for {@link #ONLY_FULL} and will come back by itself.
     */
    synchronized @Nullable Commands takeCommands(int atLeast) {
        if (loop.fuse().isBlown()) return null;
        if (full.isEmpty() && open != null && open.count() >= atLeast) closeOpen();
        Commands taken = full.poll();
        if (taken != null) {
            mergeInto(taken);
            if (loop.hasBusyNeighbours()) taken.expectScatteredFutures();
        }

        hasCommands = open != null || !full.isEmpty();
        wakeAtCount = taken == null ? atLeast : ONLY_FULL;
        return taken;
    }

    /**
     * Fills a batch that was closed for its age alone. A group that decides fewer batches than {@link #expire} closes
     * would otherwise fall behind for good, however few commands they held.
     */
    private void mergeInto(Commands taken) {
        try {
            while (!full.isEmpty() && fit(taken, full.element())) taken.merge(full.remove());
            if (full.isEmpty() && open != null && fit(taken, open)) {
                closeOpen();
                taken.merge(full.remove());
            }
        } catch (Error failure) {
            // Its callers must stay in sight, to be failed when the node stops.
            full.addFirst(taken);
            loop.fuse().blow(failure);
            throw failure;
        }
    }

    private boolean fit(Commands first, Commands second) {
        return first.count() + second.count() <= limits.maxBatchCommands()
                && first.sizeBytes() + second.sizeBytes() <= limits.maxBatchBytes();
    }

    /** Rejects the batches that have waited out their deadline, and keeps later commands from sharing an early one. */
    synchronized void expire(long now, Supplier<String> whyLate) {
        if (!hasCommands) return;
        long latestToClose =
                now + limits.callTimeoutNanos() - Math.min(SHARED_DEADLINE_NANOS, limits.callTimeoutNanos() / 16);
        if (open != null && open.deadline <= latestToClose) closeOpen();
        while (!full.isEmpty() && full.element().deadline <= now) {
            abandon(full.element(), Reason.TIMED_OUT, whyLate.get());
            full.remove();
        }
    }

    /** Notes, on the apply thread, that a batch no longer waits for the state machines. */
    public void applied(Commands commands) {
        departed.addAndGet(commands.count());
    }

    /** Fails a batch that will never be applied here. */
    void abandon(Commands commands, Reason reason, String why) {
        commands.fail(reason, why);
        commands.finish();
        commands.merged().forEach(Commands::finish);
        departed.addAndGet(commands.count());
    }

    /** Rejects all that waits here, and all that comes until {@link #resume}. */
    void suspend(String why) {
        synchronized (this) {
            stopped = why;
            if (open != null) abandon(open, Reason.STOPPED, why);
            open = null;
            for (; !full.isEmpty(); full.remove()) abandon(full.element(), Reason.STOPPED, why);
        }
        Queries left = new Queries(0, budget, callbacks, false);
        takeQueries().forEach(left::add);
        left.fail(Reason.STOPPED, why);
    }

    synchronized void resume() {
        stopped = null;
    }

    Queries newQueries(boolean behindBarrier) {
        return new Queries(deadline(), budget, callbacks, behindBarrier);
    }

    Commands noCommands() {
        return new Commands(0, budget, callbacks, meters, 0, 0);
    }

    long deadline() {
        return loop.now() + limits.callTimeoutNanos();
    }

    private @Nullable RejectedException admit(int machine, byte[] call, boolean machineIsBehind) {
        if (stopped != null) return new RejectedException(Reason.STOPPED, stopped);
        int usersBytes = machine < 0 ? 0 : call.length - CommandList.headerBytes(machine, call);
        if (usersBytes > limits.maxCommandBytes()) {
            return new RejectedException(
                    Reason.TOO_LARGE, usersBytes + " bytes are over the limit of " + limits.maxCommandBytes());
        }
        if (!machineIsBehind && budget.tryTake(PendingCalls.cost(call))) return null;
        meters.overloaded.accept(1);
        return new RejectedException(
                Reason.OVERLOADED,
                machineIsBehind
                        ? "the state machine has over a second of work waiting; try again shortly"
                        : "the node's memory budget is spent; try again shortly");
    }

    private void closeOpen() {
        if (open == null) return;
        // The next batch is likely to resemble this one, so its buffers start at a size that need not grow.
        expectedCount = open.count();
        expectedBytes = open.count() == 1 ? 0 : open.sizeBytes();
        open.seal();
        full.add(open);
        open = null;
    }
}
