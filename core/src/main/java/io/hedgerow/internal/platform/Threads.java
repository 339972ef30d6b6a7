package io.hedgerow.internal.platform;

import java.util.concurrent.TimeUnit;

/** Makes and awaits a node's threads. */
final class Threads {
    private Threads() {}

    /** A daemon, so that user code that is stuck on it cannot keep the JVM from exiting. */
    static Thread create(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        return thread;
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
