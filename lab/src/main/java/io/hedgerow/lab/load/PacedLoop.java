package io.hedgerow.lab.load;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * A client that sends at a fixed rate, on a thread of its own. A command's latency runs from when it was due, so a pause
 * counts against every command that it delays. A {@link ClosedLoop} would send few during one, and hide it from its p99.
 */
public final class PacedLoop implements AutoCloseable {
    private static final int MAX_OUTSTANDING = 4_096;
    private static final long DRAIN_SECONDS = 30;

    /**
     * How the commands ended.
     *
     * @param latencies in nanoseconds, of the commands that were acknowledged
     * @param failed the commands that ended unacknowledged, or never ended
     */
    public record Outcome(Histogram latencies, long failed) {}

    private final Histogram latencies = new ConcurrentHistogram(TimeUnit.HOURS.toNanos(1), 3);
    private final Semaphore permits = new Semaphore(MAX_OUTSTANDING);
    private final AtomicLong sent = new AtomicLong();
    private final Thread sender;

    private PacedLoop(Sink sink, LongFunction<byte[]> commands, int perSecond) {
        sender = new Thread(() -> send(sink, commands, perSecond), "paced-loop");
        sender.setDaemon(true);
    }

    /** Begins to send the commands that a function gives for 0, 1, 2 and so on. */
    public static PacedLoop start(Sink sink, LongFunction<byte[]> commands, int perSecond) {
        PacedLoop loop = new PacedLoop(sink, commands, perSecond);
        loop.sender.start();
        return loop;
    }

    private void send(Sink sink, LongFunction<byte[]> commands, int perSecond) {
        long start = System.nanoTime();
        try {
            while (true) {
                long due = start + TimeUnit.SECONDS.toNanos(sent.get()) / perSecond;
                while (System.nanoTime() - due < 0 && !sender.isInterrupted()) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
                permits.acquire();
                sink.submit(commands.apply(sent.getAndIncrement()), acknowledged -> {
                    if (acknowledged) latencies.recordValue(System.nanoTime() - due);
                    permits.release();
                });
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    /** Stops sending, and waits for the commands that are outstanding. */
    public Outcome finish() throws InterruptedException {
        close();
        sender.join();
        if (permits.tryAcquire(MAX_OUTSTANDING, DRAIN_SECONDS, TimeUnit.SECONDS)) permits.release(MAX_OUTSTANDING);
        Histogram seen = latencies.copy();
        return new Outcome(seen, sent.get() - seen.getTotalCount());
    }

    @Override
    public void close() {
        sender.interrupt();
    }
}
