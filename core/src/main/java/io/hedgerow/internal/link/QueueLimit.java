package io.hedgerow.internal.link;

import io.hedgerow.internal.settings.Ticks;
import java.util.concurrent.TimeUnit;

/**
 * How much may wait on one link. A limit in bytes alone would let a slow link hold minutes of traffic. The protocols would
 * take all of that for lost and send it again, faster than it drains, and nothing fresh would ever get through. So a link
 * that has been backed up for a second takes bulk only while it holds less than it carries in one. Small frames, such as
 * votes and requests, cost little and are what ends the trouble, so they go on. It belongs to the loop.
 */
final class QueueLimit {
    private static final int SMALL_FRAME_BYTES = 256;
    static final long MOST_BYTES = 16 << 20;
    private static final long LEAST_BYTES = 64 << 10;
    private static final int TICKS_PER_SECOND = (int) (TimeUnit.SECONDS.toNanos(1) / Ticks.NANOS);

    private long bytes = MOST_BYTES;
    private long carriedBefore;
    private int backedUpTicks;

    /** Whether a frame may join what is queued. */
    boolean admits(long queuedBytes, int frameBytes) {
        return queuedBytes <= (frameBytes <= SMALL_FRAME_BYTES ? MOST_BYTES : bytes);
    }

    /** Takes all that the link was ever given, and how much of that still waits. */
    void tick(long givenBytes, long queuedBytes) {
        long carried = givenBytes - queuedBytes;
        if (queuedBytes == 0) {
            bytes = MOST_BYTES;
        } else if (++backedUpTicks < TICKS_PER_SECOND) {
            return;
        } else {
            bytes = Math.max(LEAST_BYTES, Math.min(MOST_BYTES, carried - carriedBefore));
        }
        backedUpTicks = 0;
        carriedBefore = carried;
    }
}
