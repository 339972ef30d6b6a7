package io.hedgerow.internal.group;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.internal.env.Callbacks;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Queries that arrived together and wait for the same thing. */
final class Queries extends PendingCalls {
    /** In place of a machine's index: only the position is wanted. */
    static final int NO_MACHINE = -1;

    record Query(int machine, byte[] bytes, Consistency consistency, CompletableFuture<Result> future) {}

    private volatile List<Query> queries = new ArrayList<>();

    /** Whether later reads must see what these do. The others need not wait for a master that reads alone. */
    final boolean behindBarrier;

    Queries(long deadline, Budget budget, boolean behindBarrier) {
        super(deadline, budget);
        this.behindBarrier = behindBarrier;
    }

    void add(Query query) {
        queries.add(query);
        charge(cost(query.bytes));
    }

    /** Those that have not ended. */
    List<Query> list() {
        return queries;
    }

    /** Ends the calls, from any thread, and lets go of them. */
    void end(Callbacks callbacks, List<Runnable> completions) {
        refund();
        callbacks.forEach(completions.size(), index -> completions.get(index).run());
        queries = List.of();
        finish();
    }

    @Override
    void fail(Callbacks callbacks, Reason reason, String why) {
        RejectedException failure = new RejectedException(reason, why);
        List<Runnable> completions = new ArrayList<>();
        for (Query query : queries) completions.add(() -> query.future.completeExceptionally(failure));
        end(callbacks, completions);
    }
}
