package io.hedgerow.internal.env;

import io.hedgerow.internal.future.CallFuture;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** A single thread with a clock. */
public interface Loop extends Executor {
    /** A task that has been scheduled. */
    interface Timer {
        /** Keeps the task from running, if it has not yet. Called on the loop. */
        void cancel();
    }

    /** Monotonic, positive, and far from overflowing, so that times compare with {@code <}. For any thread. */
    long nanoTime();

    /** Runs a task on the loop after a delay. Called on the loop. */
    Timer schedule(long delayNanos, Runnable task);

    /** What stops this loop, and the threads that work for it, once a task has been cut short. */
    Fuse fuse();

    /** A future to give to a user, for work that needs this loop. For any thread. */
    default <T> CompletableFuture<T> newFuture() {
        return new CallFuture<>();
    }

    /** Runs a task on the loop, never inside this call, and after the input that is being read now. For any thread. */
    @Override
    void execute(Runnable task);
}
