package io.hedgerow.server.memory;

import java.util.function.LongSupplier;

/**
 * The memory in which requests are parsed, which can be a hundred times their size. Parsing is brief and waits for
 * nothing, so a thread that finds the room taken waits for it instead of refusing.
 */
public final class Scratch {
    /** Every thread may use so much without asking. */
    private static final long TRIFLE_BYTES = 256 * 1024;

    private final LongSupplier limit;
    private long used;

    Scratch(LongSupplier limit) {
        this.limit = limit;
    }

    /** Runs work that needs so many bytes while it runs, unless it would not fit even alone. */
    public boolean tryRun(long bytes, Runnable work) {
        if (bytes <= TRIFLE_BYTES) {
            work.run();
            return true;
        }
        if (!take(bytes)) return false;
        try {
            work.run();
            return true;
        } finally {
            giveBack(bytes);
        }
    }

    private synchronized boolean take(long bytes) {
        try {
            while (used + bytes > limit.getAsLong()) {
                if (used == 0) return false;
                wait();
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            return false;
        }
        used += bytes;
        return true;
    }

    private synchronized void giveBack(long bytes) {
        used -= bytes;
        notifyAll();
    }
}
