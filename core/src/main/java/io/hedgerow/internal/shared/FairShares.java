package io.hedgerow.internal.shared;

import java.util.concurrent.atomic.AtomicInteger;

/** A number of bytes that is divided evenly among those who use any. Thread-safe. */
public final class FairShares {
    private final long bytes;
    private final AtomicInteger users = new AtomicInteger();

    public FairShares(long bytes) {
        this.bytes = bytes;
    }

    public Share newShare() {
        return new Share();
    }

    /** One user's part. It belongs to that user's thread. */
    public final class Share {
        private boolean claimed;

        /** How much the user may hold now. It shrinks as others begin, and each gives up the excess when it next asks. */
        public long claim() {
            if (!claimed) users.incrementAndGet();
            claimed = true;
            return bytes / users.get();
        }

        public void release() {
            if (claimed) users.decrementAndGet();
            claimed = false;
        }
    }
}
