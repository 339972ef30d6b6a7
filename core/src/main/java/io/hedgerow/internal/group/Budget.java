package io.hedgerow.internal.group;

import java.util.concurrent.atomic.AtomicLong;

/** Bytes in use against a limit. Thread-safe. */
final class Budget {
    private final long limit;
    private final AtomicLong used = new AtomicLong();

    Budget(long limit) {
        this.limit = limit;
    }

    boolean tryTake(long bytes) {
        if (used.addAndGet(bytes) <= limit) return true;
        used.addAndGet(-bytes);
        return false;
    }

    /** Takes bytes that cannot be refused. */
    void take(long bytes) {
        used.addAndGet(bytes);
    }

    void release(long bytes) {
        used.addAndGet(-bytes);
    }

    boolean isSpent() {
        return used.get() > limit;
    }

    long used() {
        return used.get();
    }
}
