package io.hedgerow.server.memory;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Something that all clients draw on, up to a limit. When it is spent, those who have kept the server waiting lose what
 * they hold, so that stalled clients cannot shut out the others. Thread-safe.
 */
public final class Pool {
    /** How long a client may keep the server waiting before it counts as stalled. */
    public static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final Logger LOG = LoggerFactory.getLogger(Pool.class);
    private static final long SEARCH_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long WARNING_INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final String shortage;
    private final long assured;
    private final LongSupplier more;
    private final LongSupplier clock;
    private final AtomicLong used = new AtomicLong();
    private final Set<Share> waiting = ConcurrentHashMap.newKeySet();
    private long nextSearchAt;
    private long nextWarningAt;

    /**
     * Makes an unused pool.
     *
     * @param shortage what to log when it refuses
     * @param more how much there is beyond what is assured; asked only when that is spent
     */
    Pool(String shortage, long assured, LongSupplier more, LongSupplier clock) {
        this.shortage = shortage;
        this.assured = assured;
        this.more = more;
        this.clock = clock;
        nextSearchAt = clock.getAsLong();
        nextWarningAt = nextSearchAt;
    }

    /** A share that holds nothing yet. It must be closed. */
    public Share open() {
        return new Share();
    }

    public long used() {
        return used.get();
    }

    public long limit() {
        return assured + more.getAsLong();
    }

    private boolean tryAdd(long amount) {
        long after = used.addAndGet(amount);
        if (after <= assured || after <= limit()) return true;
        used.addAndGet(-amount);
        return false;
    }

    private synchronized boolean addByEvicting(long amount, Share asking) {
        long now = clock.getAsLong();
        if (tryAdd(amount)) return true;
        if (now - nextSearchAt >= 0 && amount <= limit()) {
            record Stalled(Share share, long nanos) {}
            List<Stalled> longestFirst = waiting.stream()
                    .filter(share -> !share.equals(asking))
                    .map(share -> new Stalled(share, now - share.waitingSince))
                    .filter(stalled -> stalled.nanos() >= PATIENCE_NANOS)
                    .sorted(Comparator.comparingLong(Stalled::nanos).reversed())
                    .toList();
            // A little more than is needed, or every newcomer would cost a search.
            long target = limit() - amount - limit() / 32;
            for (Stalled stalled : longestFirst) {
                if (used.get() > target) stalled.share().evict();
            }
            if (tryAdd(amount)) return true;
            nextSearchAt = now + SEARCH_INTERVAL_NANOS;
        }
        if (now - nextWarningAt >= 0) {
            nextWarningAt = now + WARNING_INTERVAL_NANOS;
            LOG.warn("Refusing clients: {}", shortage);
        }
        return false;
    }

    /** What one connection or call holds. */
    public final class Share {
        private long held;
        private boolean closed;
        private @Nullable Runnable eviction;
        private volatile long waitingSince;

        private Share() {}

        /** False if there is no room, or the share is closed. */
        public boolean tryTake(long amount) {
            if (!tryAdd(amount) && !addByEvicting(amount, this)) return false;
            synchronized (this) {
                if (closed) used.addAndGet(-amount);
                else held += amount;
                return !closed;
            }
        }

        /** Whether the pool could give this share so much more if nobody else held anything. */
        public synchronized boolean couldTake(long amount) {
            return held + amount <= limit();
        }

        public synchronized void giveBack(long amount) {
            long given = Math.min(amount, held);
            held -= given;
            used.addAndGet(-given);
        }

        /**
         * Says that it is the client's turn from now.
         *
         * @param onEviction run on any thread if the share is taken away, which closes it; it must not block
         */
        public synchronized void awaitClient(Runnable onEviction) {
            if (closed) return;
            waitingSince = clock.getAsLong();
            if (eviction == null) waiting.add(this);
            eviction = onEviction;
        }

        public synchronized void stopAwaiting() {
            if (eviction != null) waiting.remove(this);
            eviction = null;
        }

        public synchronized void close() {
            closed = true;
            stopAwaiting();
            if (held > 0) giveBack(held);
        }

        private void evict() {
            Runnable told;
            synchronized (this) {
                told = held > 0 ? eviction : null;
                if (told != null) close();
            }
            if (told != null) told.run();
        }
    }
}
