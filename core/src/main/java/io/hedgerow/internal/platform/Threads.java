package io.hedgerow.internal.platform;

import java.util.Objects;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes and awaits a node's threads. */
final class Threads {
    private Threads() {}

    /** A daemon, so that user code that is stuck on it cannot keep the JVM from exiting. */
    static Thread create(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        return thread;
    }

    /**
     * Starts a daemon that runs {@code check} whenever it is about to wait for a future, and does not wait if that
     * throws. The JDK tells only a fork-join pool of such waits, so the thread is the sole worker of a pool of its own.
     */
    static Thread startWithWaitCheck(String name, Runnable body, Runnable check) {
        AtomicReference<@Nullable Thread> started = new AtomicReference<>();
        ForkJoinPool.ForkJoinWorkerThreadFactory factory = owner -> {
            ForkJoinWorkerThread worker = new ForkJoinWorkerThread(owner) {};
            worker.setName(name);
            started.set(worker);
            return worker;
        };
        Predicate<ForkJoinPool> mayWait = owner -> {
            check.run();
            return true;
        };
        ForkJoinPool pool = new ForkJoinPool(1, factory, null, false, 1, 1, 1, mayWait, 1, TimeUnit.SECONDS);
        pool.execute(() -> {
            try {
                body.run();
            } finally {
                pool.shutdown();
            }
        });
        return Objects.requireNonNull(started.get(), "a pool starts its first worker inside execute");
    }

    /** Waits for a thread to end, until a reading of {@link System#nanoTime}. Returns false if it still runs. */
    static boolean awaitEnd(Thread thread, long deadline) {
        boolean interrupted = false;
        while (thread.isAlive() && deadline - System.nanoTime() > 0) {
            try {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) Thread.currentThread().interrupt();
        return !thread.isAlive();
    }
}
