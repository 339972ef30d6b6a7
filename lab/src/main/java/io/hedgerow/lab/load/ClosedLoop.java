package io.hedgerow.lab.load;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/**
 * A client that keeps a fixed number of commands outstanding, on the thread that calls it. A command's latency runs
 * from just before its submission to the reply.
 */
public final class ClosedLoop {
    private static final long DRAIN_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final Sink sink;
    private final LongFunction<byte[]> commands;
    private final Recorder latency = new Recorder(TimeUnit.HOURS.toNanos(1), 3);
    private final Semaphore permits = new Semaphore(0);
    private final AtomicLong errors = new AtomicLong();
    private long sent;
    private int allowed;

    public ClosedLoop(Sink sink, Workload workload) {
        this(sink, workload::command);
    }

    /** Sends the commands that a function gives for 0, 1, 2 and so on. */
    public ClosedLoop(Sink sink, LongFunction<byte[]> commands) {
        this.sink = sink;
        this.commands = commands;
    }

    /**
     * Submits for a while, and gives the latencies, in nanoseconds, of what was acknowledged meanwhile. Commands stay
     * outstanding from one call to the next; only {@link #drain} lowers their number.
     */
    public Histogram drive(int outstanding, Duration duration) throws InterruptedException {
        if (outstanding > allowed) {
            permits.release(outstanding - allowed);
            allowed = outstanding;
        }
        latency.reset();
        long now = System.nanoTime();
        long end = now + duration.toNanos();
        while (now - end < 0) {
            boolean permitted = sink.acquire(permits);
            now = System.nanoTime();
            if (permitted) submit(now);
        }
        return latency.getIntervalHistogram();
    }

    /** Waits for the outstanding commands, and tells whether all ended in good time. */
    public boolean drain() throws InterruptedException {
        long start = System.nanoTime();
        while (allowed > 0 && System.nanoTime() - start < DRAIN_NANOS) {
            if (sink.acquire(permits)) allowed--;
        }
        return allowed == 0;
    }

    public long sent() {
        return sent;
    }

    /** How many commands have ended unacknowledged. */
    public long errors() {
        return errors.get();
    }

    private void submit(long now) {
        sink.submit(commands.apply(sent++), acknowledged -> {
            if (acknowledged) latency.recordValue(System.nanoTime() - now);
            else errors.incrementAndGet();
            permits.release();
        });
    }
}
