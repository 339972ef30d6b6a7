package io.hedgerow.rocksdb;

import java.util.concurrent.locks.StampedLock;
import java.util.function.Supplier;

/** Keeps native memory from being freed under a call that uses it, which would crash the JVM. It is not reentrant. */
final class Guard {
    private final StampedLock lock = new StampedLock();
    private final Supplier<? extends RuntimeException> whenClosed;
    private volatile boolean closing;
    private boolean freed;

    Guard(Supplier<? extends RuntimeException> whenClosed) {
        this.whenClosed = whenClosed;
    }

    /** Begins a call, which must end with {@link #leave}. It throws once closing has begun. */
    void enter() {
        if (!tryEnter()) throw whenClosed.get();
    }

    boolean tryEnter() {
        // The first check keeps a stream of new calls from starving the thread that closes.
        if (closing || lock.tryReadLock() == 0) return false;
        if (!closing) return true;
        leave();
        return false;
    }

    void leave() {
        lock.tryUnlockRead();
    }

    /** Refuses new calls, waits for those under way, and frees once. Every caller returns only after that. */
    void close(Runnable free) {
        closing = true;
        long stamp = lock.writeLock();
        try {
            if (freed) return;
            freed = true;
            free.run();
        } finally {
            lock.unlockWrite(stamp);
        }
    }
}
