package io.hedgerow.kv;

/** The store's only source of time and of background work, so that a simulator can take its place. */
public interface Scheduler {
    /** A clock that never goes back, as {@link System#nanoTime}. */
    long nanoTime();

    /**
     * Runs a task after a delay, and never inside this call. Any thread may call.
     *
     * @return what to run to cancel the task
     */
    Runnable schedule(long delayNanos, Runnable task);

    /** Called when the store closes. */
    default void close() {}
}
