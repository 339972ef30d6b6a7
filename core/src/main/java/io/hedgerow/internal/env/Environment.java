package io.hedgerow.internal.env;

import java.io.Closeable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * The world as a node sees it. Each executor but {@link #callbacks} runs its tasks one at a time and in order, and
 * drops them once the environment is closed.
 */
public interface Environment extends Closeable {
    /** Owns protocol state and the sockets. Nothing on it blocks, touches a file or runs user code. */
    Loop loop();

    /** Appends to the log and syncs it. */
    Executor logWriter();

    /** Short file work that must not wait behind a snapshot or delay a sync: log reads and snapshot chunks. */
    Executor fileWorker();

    /** Streams snapshots out of state machines. */
    Executor snapshotWriter();

    /** Runs a group's state machines. The same group always gets the same executor. */
    Executor applier(long group);

    /** The same for a group whose machines keep their state on disk, so that a slow read stalls no group in memory. */
    Executor diskApplier(long group);

    /** Completes users' futures. */
    Callbacks callbacks();

    /** This machine's time of day, in microseconds since 1970. It may be wrong, and may jump either way. */
    long timeOfDayMicros();

    /** Unpredictable outside the simulator. Used on the loop only, once that runs. */
    RandomGenerator random();

    /** The node's data directory, which this environment holds exclusively. */
    Disk disk();

    /**
     * Starts a further loop, and returns the world as it is seen from there. The loop shares this one's clock and
     * {@link Fuse}, and has no sockets. It ends when this environment closes.
     */
    Environment startShard(int index);

    /** Stops the threads within a bounded time and releases the directory. It may be repeated. */
    @Override
    void close();

    /** Waits as {@code join} does. Only for the user's own thread, in a call that is documented to block. */
    default <T> T await(CompletableFuture<T> future) {
        return future.join();
    }
}
