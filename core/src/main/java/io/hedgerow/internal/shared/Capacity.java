package io.hedgerow.internal.shared;

import io.hedgerow.internal.settings.Limits;
import io.hedgerow.spi.MetricsSink;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/** What a node's groups compete for, so that its memory is bounded however many there are. Thread-safe. */
public final class Capacity {
    private static final int CONCURRENT_FETCHES = 8;
    private static final long CONTROL_BYTES = 16 << 20;

    private final long catchUpBytesPerSecond;
    private final Queue<Runnable> awaitingFetch = new ArrayDeque<>();
    private int fetches;
    private int spareChunks;
    private long nextChunkAt;

    /** Users' calls that have not ended. */
    public final Budget calls;

    /** The directory's calls, apart so that overload cannot starve them. */
    public final Budget controlCalls = new Budget(CONTROL_BYTES);

    /** Decided batches that wait for a state machine. */
    public final Budget unapplied;

    /** Batches that votes name and that are not in a prefix yet. */
    public final Budget undecided;

    /** The events that are kept for subscribers. */
    public final FairShares events;

    public Capacity(Limits limits) {
        events = new FairShares(limits.eventBytes());
        catchUpBytesPerSecond = limits.catchUpBytesPerSecond();
        spareChunks = limits.maxChunks() - 1;
        calls = new Budget(limits.memoryBytes());
        unapplied = new Budget(limits.memoryBytes() / 4);
        undecided = new Budget(limits.undecidedBytes());
    }

    public void addGauges(MetricsSink metrics) {
        metrics.gauge("hedgerow.memory.bytes", calls::used, "use", "calls");
        metrics.gauge("hedgerow.memory.bytes", undecided::used, "use", "undecided");
        metrics.gauge("hedgerow.memory.bytes", unapplied::used, "use", "unapplied");
    }

    /** Runs {@code fetch}, now or when there is room for another chunk in memory. It may run on any loop, so it must only post a task, which must lead to {@link #endFetch}. */
    public synchronized void beginFetch(Runnable fetch) {
        if (fetches == CONCURRENT_FETCHES) {
            awaitingFetch.add(fetch);
        } else {
            fetches++;
            fetch.run();
        }
    }

    /** Lends a fetch that has begun room for up to this many further chunks, and returns for how many. */
    public synchronized int borrowChunks(int wanted) {
        int lent = Math.min(wanted, spareChunks);
        spareChunks -= lent;
        return lent;
    }

    public synchronized void endFetch(int borrowedChunks) {
        spareChunks += borrowedChunks;
        Runnable next = awaitingFetch.poll();
        if (next == null) fetches--;
        else next.run();
    }

    /** Charges a chunk of a snapshot to the rate limit, and returns when the next may be asked for. */
    public synchronized long paceChunk(long askedAt, int bytes) {
        nextChunkAt = Math.max(nextChunkAt, askedAt) + bytes * TimeUnit.SECONDS.toNanos(1) / catchUpBytesPerSecond;
        return nextChunkAt;
    }
}
