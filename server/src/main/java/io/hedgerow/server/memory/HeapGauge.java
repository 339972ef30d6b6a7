package io.hedgerow.server.memory;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks the plan against the real heap as the store's leases grow. The plan fails when other members have larger heaps,
 * and so grant more. A JVM with a nearly full heap throws
 * nothing: it collects without end, and the member would stand still.
 */
final class HeapGauge {
    private static final Logger LOG = LoggerFactory.getLogger(HeapGauge.class);

    /** With so much of the heap alive, this member grants no lease. */
    private static final double SHORT = 0.86;

    /** With so much, and the store beyond its share, it stops. */
    private static final double TOO_FULL = 0.90;

    /** With so much it stops in any case. */
    private static final double FULL = 0.95;

    private static final int LOOKS_PER_HEAP = 100;
    private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final HeapPlan plan;
    private final Runtime runtime = Runtime.getRuntime();
    private final long heap = runtime.maxMemory();
    private long lookedAtBytes;
    private volatile long measuredAt;
    private volatile boolean isShort;

    HeapGauge(HeapPlan plan) {
        this.plan = plan;
    }

    /** For the apply thread. False if the member cannot go on with a store of this size. */
    boolean admits(long storeBytes) {
        // The usual rise and fall between compactions needs no second look.
        lookedAtBytes = Math.min(lookedAtBytes, storeBytes + heap / 10);
        if (storeBytes < lookedAtBytes + heap / LOOKS_PER_HEAP) return true;
        lookedAtBytes = storeBytes;
        return measure() <= (storeBytes > plan.store() ? TOO_FULL : FULL);
    }

    boolean isShort() {
        if (isShort && System.nanoTime() - measuredAt > RECHECK_NANOS) measure();
        return isShort;
    }

    /** The part of the heap that is in use. It collects the garbage first, but only if that could change the verdict. */
    private synchronized double measure() {
        double used = used();
        if (used > SHORT) {
            Reference<Object> witness = new WeakReference<>(new Object());
            System.gc();
            // The JVM may have been told to ignore that, and garbage is no reason to refuse or to stop.
            used = witness.get() == null ? used() : 0;
        }
        boolean wasShort = isShort;
        isShort = used > SHORT;
        measuredAt = System.nanoTime();
        if (isShort && !wasShort) {
            LOG.warn(
                    "The heap of {} MiB is {}% full, so this member grants no leases. Revoke some, or"
                            + " raise the heap with HEDGEROW_OPTS=-Xmx...",
                    heap >> 20, Math.round(100 * used));
        }
        return used;
    }

    private double used() {
        return (double) (runtime.totalMemory() - runtime.freeMemory()) / heap;
    }
}
