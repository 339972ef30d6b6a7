package io.hedgerow.internal.group.intake;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.shared.Budget;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Queries that arrived together and wait for the same thing. */
public final class Queries extends PendingCalls {
    /** In place of a machine's index: only the position is wanted. */
    public static final int NO_MACHINE = -1;

    /** In place of a machine's index: a page of events is wanted. The bytes are that index and a cursor. */
    public static final int EVENTS = -2;

    /** In place of a machine's index: its agreed version is wanted. The bytes are that index. */
    public static final int VERSION = -3;

    public record Query(int machine, byte[] bytes, Consistency consistency, CompletableFuture<Result> future) {}

    private volatile List<Query> queries = new ArrayList<>();

    /** Whether later reads must see what these do. The others need not wait for a master that reads alone. */
    public final boolean behindBarrier;

    Queries(long deadline, Budget budget, Callbacks callbacks, boolean behindBarrier) {
        super(deadline, budget, callbacks);
        this.behindBarrier = behindBarrier;
    }

    public void add(Query query) {
        queries.add(query);
        charge(cost(query.bytes));
    }

    /** Those that have not ended. */
    public List<Query> list() {
        return queries;
    }

    /** Ends the calls, from any thread, and lets go of them. */
    public void end(List<Runnable> completions) {
        refund();
        callbacks.forEach(completions.size(), index -> completions.get(index).run());
        queries = List.of();
        finish();
    }

    @Override
    public void fail(Reason reason, String why) {
        RejectedException failure = new RejectedException(reason, why);
        List<Runnable> completions = new ArrayList<>();
        for (Query query : queries) completions.add(() -> query.future.completeExceptionally(failure));
        end(completions);
    }
}
