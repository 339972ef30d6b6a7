package io.hedgerow.internal.group;

import io.hedgerow.api.RejectedException.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Ends the calls of one replica that outlive their deadline or the replica, wherever on their way they are. */
final class Deadlines {
    private final Replica replica;
    private final PriorityQueue<PendingCalls> open =
            new PriorityQueue<>(1, Comparator.comparingLong(each -> each.deadline));

    /** Failed already, but still charged to the budget: a batch in flight outlives its callers. */
    private final List<PendingCalls> overdue = new ArrayList<>();

    Deadlines(Replica replica) {
        this.replica = replica;
    }

    void watch(PendingCalls calls) {
        open.add(calls);
    }

    void step(long now) {
        if (!overdue.isEmpty()) overdue.removeIf(PendingCalls::isFinished);
        for (PendingCalls first = open.peek(); first != null; first = open.peek()) {
            if (!first.isFinished()) {
                if (!replica.isDue(first.deadline, now)) return;
                first.fail(replica.callbacks(), Reason.TIMED_OUT, replica.whyLate());
                overdue.add(first);
            }
            open.remove();
        }
    }

    /** Ends the calls that are open. Their batches still take their course. */
    void failAll(String why) {
        for (PendingCalls calls : open) calls.fail(replica.callbacks(), Reason.STOPPED, why);
    }

    void stop(String why) {
        overdue.addAll(open);
        open.clear();
        for (PendingCalls calls : overdue) {
            calls.fail(replica.callbacks(), Reason.STOPPED, why);
            calls.finish();
        }
        overdue.clear();
    }
}
