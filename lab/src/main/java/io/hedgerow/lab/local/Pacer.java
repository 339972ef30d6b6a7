package io.hedgerow.lab.local;

import java.util.concurrent.locks.LockSupport;

/** Makes one thread take time without using a processor. Small amounts are saved up, since sleeping is coarse. */
public final class Pacer {
    private static final long SHORTEST_SLEEP_NANOS = 100_000;

    private long owedNanos;

    public void spend(long nanos) {
        owedNanos += nanos;
        if (owedNanos < SHORTEST_SLEEP_NANOS) return;
        long start = System.nanoTime();
        LockSupport.parkNanos(owedNanos);
        owedNanos -= System.nanoTime() - start;
    }
}
