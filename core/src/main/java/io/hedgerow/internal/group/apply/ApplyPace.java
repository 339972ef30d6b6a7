package io.hedgerow.internal.group.apply;

import io.hedgerow.internal.env.Loop;
import java.util.concurrent.TimeUnit;

/**
 * Measures how fast a state machine is while it works. Small commands fit in the memory budget by the hundred thousand,
 * so bytes alone would let a slow machine's queue grow far longer than anybody waits. It belongs to the apply thread,
 * and any thread may read the result.
 */
public final class ApplyPace {
    private static final long SAMPLE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int COMMANDS_PER_CLOCK_READING = 256;

    /** So that a pause, or code that is not compiled yet, does not pass for overload. */
    private static final long MINIMUM = 4096;

    private final Loop clock;
    private long lastReading;
    private long busyNanos;
    private long commands;
    private volatile long commandsPerSecond = Long.MAX_VALUE;

    public ApplyPace(Loop clock) {
        this.clock = clock;
    }

    long begin() {
        lastReading = clock.nanoTime();
        return lastReading;
    }

    void applied() {
        if (++commands % COMMANDS_PER_CLOCK_READING == 0) end();
    }

    long end() {
        long previous = lastReading;
        busyNanos += begin() - previous;
        if (busyNanos >= SAMPLE_NANOS) {
            commandsPerSecond = Math.max(MINIMUM, commands * TimeUnit.SECONDS.toNanos(1) / busyNanos);
            busyNanos = 0;
            commands = 0;
        }
        return lastReading;
    }

    public long commandsPerSecond() {
        return commandsPerSecond;
    }
}
