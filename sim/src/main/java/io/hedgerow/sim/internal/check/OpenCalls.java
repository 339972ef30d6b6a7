package io.hedgerow.sim.internal.check;

import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks that every call ends in time, and in one of the three ways. */
final class OpenCalls {
    private static final long DEADLINE_SLACK_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final class Call {
        final Caller caller;
        final String what;
        final long start;
        final CompletableFuture<?> future;
        long awakeSince;

        Call(Caller caller, String what, long start, CompletableFuture<?> future) {
            this.caller = caller;
            this.what = what;
            this.start = start;
            this.future = future;
            awakeSince = start;
        }
    }

    private final SimulatedCluster cluster;
    private final Consumer<Violation> report;
    private final List<Call> calls = new ArrayList<>();

    OpenCalls(SimulatedCluster cluster, Consumer<Violation> report) {
        this.cluster = cluster;
        this.report = report;
    }

    static String kindOf(Throwable failure) {
        return failure instanceof RejectedException ? "rejected" : "unknown";
    }

    /** Passes the call's result or failure on to {@code check}, unless its process has died. */
    <T> CompletableFuture<T> watch(
            Caller caller, String what, CompletableFuture<T> call, BiConsumer<T, @Nullable Throwable> check) {
        cluster.note(caller.name(), what);
        calls.add(new Call(caller, what, cluster.nanoTime(), call));
        call.whenComplete((result, thrown) -> {
            if (caller.dead().getAsBoolean()) return; // nobody is left to see what a dying stack does
            Throwable failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
            if (cluster.tracing()) cluster.note(caller.name(), what + ": " + describe(result, failure));
            if (failure == null || failure instanceof HedgerowException) check.accept(result, failure);
            else broken(caller.name() + "'s " + what + " ends with " + failure);
        });
        return call;
    }

    /** Whether every call has ended, or its process has died. */
    boolean allEnded() {
        calls.removeIf(call -> call.future.isDone() || call.caller.dead().getAsBoolean());
        return calls.isEmpty();
    }

    void checkDeadlines() {
        if (allEnded()) return;
        long now = cluster.nanoTime();
        for (Call call : calls) {
            if (call.caller.frozen().getAsBoolean()) call.awakeSince = now;
            if (now - call.awakeSince < call.caller.timeout().toNanos() + DEADLINE_SLACK_NANOS) continue;
            broken("%s's %s, begun at %.6f s, has not ended"
                    .formatted(call.caller.name(), call.what, call.start / 1e9));
        }
    }

    private static String describe(@Nullable Object result, @Nullable Throwable failure) {
        if (failure != null) return kindOf(failure) + ", " + failure.getMessage();
        return result instanceof Result answer ? "done at " + answer.position() : "done";
    }

    private void broken(String what) {
        report.accept(new Violation(Promise.FUTURES_END, what));
    }
}
