package io.hedgerow.internal.group.read;

import io.hedgerow.api.Consistency;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.base.Outbox;
import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.base.Route;
import io.hedgerow.internal.group.intake.OpenCalls;
import io.hedgerow.internal.group.intake.Queries;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.wire.Decoder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/**
 * Holds queries until the history is as fresh as they demand, and then queues them behind the commands before them.
 * A linearizable query needs a <i>barrier</i>: a slot, named by the core, that covers all that was decided anywhere when
 * the barrier was requested. One that was requested before the query arrived could miss a write that finished in between.
 * Queries that wait together share one. It belongs to the loop.
 */
public final class Reads {
    private static final int MAX_OPEN_BARRIERS = 4;
    private static final long UNANSWERED = Long.MAX_VALUE;

    /** Local queries, or another member's request, waiting for a barrier and then for its slot. */
    private static final class Waiter {
        final long barrier;
        final long deadline;
        final Runnable proceed;
        long slot = UNANSWERED;

        Waiter(long barrier, long deadline, Runnable proceed) {
            this.barrier = barrier;
            this.deadline = deadline;
            this.proceed = proceed;
        }
    }

    private record Minimum(long position, Queries queries) {}

    private final ReplicaLoop loop;
    private final History history;
    private final Outbox outbox;
    private final Role role;
    private final Replay replay;
    private final Route route;
    private final OpenCalls calls;
    private final LongPredicate mayReadAlone;
    private final BooleanSupplier needsNoBarrier;
    private final Consumer<Queries> answer;
    private final Deque<Waiter> waiters = new ArrayDeque<>(1);
    private final List<Minimum> minimums = new ArrayList<>();
    private final Route.Retry retry;
    private long requested;
    private long answered;
    /**
     * @param mayReadAlone whether, at a given time, this member is a master that may answer without asking the others
     * @param needsNoBarrier whether {@code answer} finds a linearizable query its moment by itself
     * @param answer has queries answered from the state as of the present prefix
     */
    public Reads(
            ReplicaLoop loop,
            History history,
            Outbox outbox,
            Role role,
            Replay replay,
            Route route,
            OpenCalls calls,
            LongPredicate mayReadAlone,
            BooleanSupplier needsNoBarrier,
            Consumer<Queries> answer) {
        this.loop = loop;
        this.history = history;
        this.outbox = outbox;
        this.role = role;
        this.replay = replay;
        this.route = route;
        this.calls = calls;
        this.mayReadAlone = mayReadAlone;
        this.needsNoBarrier = needsNoBarrier;
        this.answer = answer;
        retry = route.newRetry();
    }

    public void step(long now) {
        sort(calls.takeQueries());
        if (!minimums.isEmpty()) {
            minimums.removeIf(minimum -> {
                boolean fresh = replay.hasState() && history.position() >= minimum.position;
                if (fresh) answer.accept(minimum.queries);
                return fresh || minimum.queries.deadline <= now;
            });
        }
        while (!waiters.isEmpty()) {
            Waiter first = waiters.element();
            if (first.slot <= history.prefix()) first.proceed.run();
            else if (!loop.isDue(first.deadline, now)) break;
            waiters.remove();
        }
        boolean outstanding = !waiters.isEmpty() && waiters.getLast().slot == UNANSWERED;
        boolean wanted =
                outstanding && waiters.getLast().barrier > requested && requested - answered < MAX_OPEN_BARRIERS;
        if (retry.isDue(outstanding, now) || wanted) route.requestRead(++requested);
        if (waiters.isEmpty()) answered = requested;
    }

    /** The barriers up to this id are passed once the prefix reaches the slot. */
    public void readable(long id, long slot) {
        if (id > answered) retry.progressed();
        answered = Math.max(answered, id);
        for (Waiter waiter : waiters) {
            if (waiter.barrier <= id) waiter.slot = Math.min(waiter.slot, slot);
        }
        loop.wake();
    }

    /**
     * Starts every barrier again. Its slot may be void, or its core gone; and the epoch that was polled knows nothing of
     * what the next has decided.
     */
    public void restart() {
        if (!waiters.isEmpty()) loop.count("read.restarted");
        for (Waiter waiter : waiters) waiter.slot = UNANSWERED;
        answered = requested;
    }

    /** Reads a request for a barrier or the answer to one, and returns what acts on it. */
    public Runnable decode(Message kind, long from, long theirPrefix, Decoder in) {
        long asker = in.varint();
        long id = in.varint();
        if (kind == Message.READ_REQUEST) return () -> onRequest(from, asker, id);
        // An answer to an earlier run of this member may be older than this run's query with the same id.
        return asker == role.incarnation() ? () -> readable(id, theirPrefix) : () -> {};
    }

    private void onRequest(long from, long incarnation, long id) {
        if (!role.canVote()) return;
        await(
                calls.deadline(),
                () -> outbox.send(
                        from,
                        Message.READ_ANSWER,
                        out -> out.varint(incarnation).varint(id)));
    }

    private void sort(List<Queries.Query> arrived) {
        if (arrived.isEmpty()) return;
        // The clock is read afresh, after the queries were taken: the process may have frozen since this step began.
        boolean leased = mayReadAlone.test(loop.now());
        Map<Long, Queries> byMinimum = new TreeMap<>();
        Queries linearizable = null;
        for (Queries.Query query : arrived) {
            Consistency wanted = query.consistency();
            if (wanted == Consistency.LINEARIZABLE || (wanted == Consistency.LEASE && !leased)) {
                if (linearizable == null) linearizable = calls.openQueries(true);
                linearizable.add(query);
            } else {
                if (wanted == Consistency.LEASE) loop.count("read.leased");
                byMinimum
                        .computeIfAbsent(wanted.minimumPosition(), position -> calls.openQueries(false))
                        .add(query);
            }
        }
        byMinimum.forEach((position, queries) -> minimums.add(new Minimum(position, queries)));
        Queries behindBarrier = linearizable;
        if (behindBarrier == null) return;
        if (needsNoBarrier.getAsBoolean()) answer.accept(behindBarrier);
        else await(behindBarrier.deadline, () -> answer.accept(behindBarrier));
    }

    private void await(long deadline, Runnable proceed) {
        waiters.add(new Waiter(requested + 1, deadline, proceed));
    }
}
