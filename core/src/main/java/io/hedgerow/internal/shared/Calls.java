package io.hedgerow.internal.shared;

import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Loop;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the calls that are rare enough to have a timer each, and sees to it that every one of them ends. */
public final class Calls {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final Environment environment;
    private final long timeoutNanos;
    private final Supplier<String> whyLate;
    private final Set<Call<?>> open = new LinkedHashSet<>();
    private @Nullable String stopped;

    public Calls(Environment environment, long timeoutNanos, Supplier<String> whyLate) {
        this.environment = environment;
        this.timeoutNanos = timeoutNanos;
        this.whyLate = whyLate;
    }

    /** Starts a call on the loop, from any thread. */
    public <T> CompletableFuture<T> run(String what, Consumer<Call<T>> body) {
        Call<T> call = new Call<>(what);
        synchronized (this) {
            if (stopped != null) return CompletableFuture.failedFuture(new RejectedException(Reason.STOPPED, stopped));
            open.add(call);
        }
        environment.loop().execute(() -> call.begin(body));
        return call.future;
    }

    /** Ends all calls and refuses new ones. */
    public void stop(String why) {
        List<Call<?>> left;
        synchronized (this) {
            stopped = why;
            left = List.copyOf(open);
        }
        for (Call<?> call : left) call.giveUp(Reason.STOPPED, why);
    }

    /** One call, used on the loop. A {@link HedgerowException} thrown by any of its steps ends it. */
    public final class Call<T> {
        private final CompletableFuture<T> future = environment.loop().newFuture();
        private final String what;
        private Loop.@Nullable Timer deadline;
        private boolean mayTakeEffect;
        private boolean ended;

        private Call(String what) {
            this.what = what;
        }

        /** From here on, running out of time no longer means that nothing happened. */
        public void mayTakeEffect() {
            mayTakeEffect = true;
        }

        public void succeed(@Nullable T value) {
            end(() -> future.complete(value));
        }

        public void fail(Throwable failure) {
            end(() -> future.completeExceptionally(failure));
        }

        /** Goes on as soon as the condition holds. */
        public void when(BooleanSupplier condition, Runnable next) {
            attempt(() -> {
                if (condition.getAsBoolean()) next.run();
                else environment.loop().schedule(POLL_NANOS, () -> when(condition, next));
            });
        }

        /** Goes on, on the loop, with the result of another future, or fails as that does. */
        public <U> void after(CompletableFuture<U> other, Consumer<U> next) {
            other.whenComplete((result, failure) -> environment.loop().execute(() -> {
                if (failure == null) attempt(() -> next.accept(result));
                else fail(failure);
            }));
        }

        private void begin(Consumer<Call<T>> body) {
            if (ended) return;
            deadline = environment.loop().schedule(timeoutNanos, () -> giveUp(Reason.TIMED_OUT, whyLate.get()));
            attempt(() -> body.accept(this));
        }

        private void attempt(Runnable step) {
            if (ended) return;
            try {
                step.run();
            } catch (HedgerowException refusal) {
                fail(refusal);
            }
        }

        private void giveUp(Reason reason, String why) {
            String message = what + ": " + why;
            fail(mayTakeEffect ? new OutcomeUnknownException(message) : new RejectedException(reason, message));
        }

        /** The call stays open until its future is in other hands, so that an error in between does not lose it. */
        private void end(Runnable completion) {
            if (ended) return;
            environment.callbacks().execute(completion);
            ended = true;
            if (deadline != null && !environment.loop().fuse().isBlown()) deadline.cancel();
            synchronized (Calls.this) {
                open.remove(this);
            }
        }
    }
}
