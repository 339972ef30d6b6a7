package io.hedgerow.internal.link;

import io.hedgerow.internal.settings.Ticks;
import java.util.concurrent.TimeUnit;

/**
 * How much may wait on one link. A limit in bytes alone would let a slow link hold minutes of traffic. The protocols would
 * take all of that for lost and send it again, faster than it drains, and nothing fresh would ever get through. So a link
 * that has been backed up for a second may hold only what it carries in two. It belongs to the loop.
 */
final class QueueLimit {
    static final long MOST_BYTES = 16 << 20;
    private static final long LEAST_BYTES = 256 << 10;
    private static final int TICKS_PER_SECOND = (int) (TimeUnit.SECONDS.toNanos(1) / Ticks.NANOS);
    private static final int SECONDS_HELD = 2;

    private long bytes = MOST_BYTES;
    private long carriedBefore;
    private int backedUpTicks;

    long bytes() {
        return bytes;
    }

    /** Takes all that the link was ever given, and how much of that still waits. */
    void tick(long givenBytes, long queuedBytes) {
        long carried = givenBytes - queuedBytes;
        if (queuedBytes == 0) {
            bytes = MOST_BYTES;
        } else if (++backedUpTicks < TICKS_PER_SECOND) {
            return;
        } else {
            bytes = Math.max(LEAST_BYTES, Math.min(MOST_BYTES, SECONDS_HELD * (carried - carriedBefore)));
        }
        backedUpTicks = 0;
        carriedBefore = carried;
    }
}
