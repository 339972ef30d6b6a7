package io.hedgerow.sim.internal.run;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A call that is made again whenever it is looked at and found to have failed. */
final class Retried {
    private final String what;
    private final Supplier<CompletableFuture<?>> call;
    private CompletableFuture<?> attempt = CompletableFuture.failedFuture(new IllegalStateException("not tried"));

    Retried(String what, Supplier<CompletableFuture<?>> call) {
        this.what = what;
        this.call = call;
    }

    boolean hasSucceeded() {
        if (attempt.isCompletedExceptionally()) attempt = call.get();
        return attempt.isDone() && !attempt.isCompletedExceptionally();
    }

    @Override
    public String toString() {
        return what;
    }
}
