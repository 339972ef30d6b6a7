package io.hedgerow.internal.shared;

import java.util.concurrent.atomic.AtomicLong;

/** Bytes in use against a limit. Thread-safe. */
public final class Budget {
    private final long limit;
    private final AtomicLong used = new AtomicLong();

    public Budget(long limit) {
        this.limit = limit;
    }

    public boolean tryTake(long bytes) {
        if (used.addAndGet(bytes) <= limit) return true;
        used.addAndGet(-bytes);
        return false;
    }

    /** Takes bytes that cannot be refused. */
    public void take(long bytes) {
        used.addAndGet(bytes);
    }

    public void release(long bytes) {
        used.addAndGet(-bytes);
    }

    public boolean isSpent() {
        return used.get() > limit;
    }

    long used() {
        return used.get();
    }
}
