package io.hedgerow.internal.group;

import io.hedgerow.api.Consistency;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Holds queries until the history is as fresh as they demand, and then queues them behind the commands before them.
 * A linearizable query needs a barrier that was requested after it arrived; queries share one where they can.
 */
final class Reads {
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

    private final Replica replica;
    private final Deque<Waiter> waiters = new ArrayDeque<>(1);
    private final List<Minimum> minimums = new ArrayList<>();
    private final Route.Retry retry;
    private long requested;
    private long answered;
    private boolean wasAdmitted;

    Reads(Replica replica) {
        this.replica = replica;
        retry = replica.route.newRetry();
    }

    void step(long now) {
        sort(replica.intake.takeQueries());
        History history = replica.history();
        if (!minimums.isEmpty()) {
            minimums.removeIf(minimum -> {
                boolean fresh = hasState() && history.position() >= minimum.position;
                if (fresh) replica.overtaker.answer(minimum.queries);
                return fresh || minimum.queries.deadline <= now;
            });
        }
        while (!waiters.isEmpty()) {
            Waiter first = waiters.element();
            if (first.slot <= history.prefix()) first.proceed.run();
            else if (!replica.isDue(first.deadline, now)) break;
            waiters.remove();
        }
        boolean outstanding = !waiters.isEmpty() && waiters.getLast().slot == UNANSWERED;
        boolean wanted =
                outstanding && waiters.getLast().barrier > requested && requested - answered < MAX_OPEN_BARRIERS;
        if (retry.isDue(outstanding, now) || wanted) replica.route.requestRead(++requested);
        if (waiters.isEmpty()) answered = requested;
    }

    /** The barriers up to this id are passed once the prefix reaches the slot. */
    void readable(long id, long slot) {
        if (id > answered) retry.progressed();
        answered = Math.max(answered, id);
        for (Waiter waiter : waiters) {
            if (waiter.barrier <= id) waiter.slot = Math.min(waiter.slot, slot);
        }
        replica.wake();
    }

    /**
     * Starts every barrier again. Its slot may be void, or its core gone; and the epoch that was polled knows nothing of
     * what the next has decided.
     */
    void restart() {
        if (!waiters.isEmpty()) replica.count("read.restarted");
        for (Waiter waiter : waiters) waiter.slot = UNANSWERED;
        answered = requested;
    }

    void onRequest(long from, long incarnation, long id) {
        if (!replica.route.canVote()) return;
        await(
                replica.intake.deadline(),
                () -> replica.send(
                        from,
                        Message.READ_ANSWER,
                        out -> out.varint(incarnation).varint(id)));
    }

    /**
     * Whether even a stale read may be answered, or a backup taken. A member that started empty must not pass its emptiness off as the
     * group's state, so it waits until its history has reached its own admission. The directory is exempt: the node
     * reads it to learn whether it is a member, and is not ready until it is.
     */
    boolean hasState() {
        History history = replica.history();
        if (!replica.isReplayed()) return false;
        if (replica.id() == Definition.DIRECTORY) return true;
        boolean lostEverything = history.prefix() == 0 && replica.log.awaitsReadmission();
        wasAdmitted |= history.configuration().includes(replica.self());
        return wasAdmitted && !lostEverything;
    }

    private void sort(List<Queries.Query> arrived) {
        if (arrived.isEmpty()) return;
        // The clock is read afresh, after the queries were taken: the process may have frozen since this step began.
        boolean leased = replica.mastership.mayReadAlone(replica.now());
        Map<Long, Queries> byMinimum = new TreeMap<>();
        Queries linearizable = null;
        for (Queries.Query query : arrived) {
            Consistency wanted = query.consistency();
            if (wanted == Consistency.LINEARIZABLE || (wanted == Consistency.LEASE && !leased)) {
                if (linearizable == null) linearizable = open(true);
                linearizable.add(query);
            } else {
                if (wanted == Consistency.LEASE) replica.count("read.leased");
                byMinimum
                        .computeIfAbsent(wanted.minimumPosition(), position -> open(false))
                        .add(query);
            }
        }
        byMinimum.forEach((position, queries) -> minimums.add(new Minimum(position, queries)));
        Queries behindBarrier = linearizable;
        if (behindBarrier != null) await(behindBarrier.deadline, () -> replica.overtaker.answer(behindBarrier));
    }

    private Queries open(boolean behindBarrier) {
        Queries queries = new Queries(replica.intake.deadline(), replica.intake.budget(), behindBarrier);
        replica.deadlines.watch(queries);
        return queries;
    }

    private void await(long deadline, Runnable proceed) {
        waiters.add(new Waiter(requested + 1, deadline, proceed));
    }
}
