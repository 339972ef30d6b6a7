package io.hedgerow.internal.shard;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the messages that wait between two loops. Beyond the bound they are dropped, as on a link that is backed up, and
 * the protocols send them again. It belongs to the sending loop, and the receiving one calls {@link #done}.
 */
final class QueueBudget {
    static final long MAX_BYTES = 16 << 20;

    private static final int LEAST_BUFFER_BYTES = 256;
    private static final int MOST_BUFFER_BYTES = 256 << 10;

    private final AtomicLong handedOver = new AtomicLong();
    private int gathered;

    /** The room with which to begin the next buffer, which is likely to resemble the last. */
    static int expectedAfter(int bytes) {
        return Math.min(MOST_BUFFER_BYTES, LEAST_BUFFER_BYTES + bytes);
    }

    boolean isFull() {
        return gathered + handedOver.get() > MAX_BYTES;
    }

    void add(int bytes) {
        gathered += bytes;
    }

    /** Returns what was added since the last call. */
    int handOver() {
        int bytes = gathered;
        gathered = 0;
        handedOver.addAndGet(bytes);
        return bytes;
    }

    void done(int bytes) {
        handedOver.addAndGet(-bytes);
    }
}
