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

    /** Runs a task that may wait for the disk, soon and never inside this call. Only a store on disk has any. */
    default void offload(Runnable task) {
        schedule(0, task);
    }

    /** The same, for a task that reads only a few rows, and so should not wait behind those that read many. */
    default void offloadBrief(Runnable task) {
        offload(task);
    }

    /** Called when the store closes. */
    default void close() {}
}
