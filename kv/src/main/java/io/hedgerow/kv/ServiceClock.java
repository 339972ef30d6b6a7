package io.hedgerow.kv;

/**
 * Counts the time during which this member reaches a majority, and so never runs ahead of real time. Each sign of a
 * majority lets it run a little longer; without one it stands still. Not thread-safe.
 */
final class ServiceClock {
    private final Scheduler scheduler;
    private final long origin;
    private long runsUntil;
    private long stoodStill;

    ServiceClock(Scheduler scheduler) {
        this.scheduler = scheduler;
        origin = scheduler.nanoTime();
    }

    long now() {
        return Math.min(realTime(), runsUntil) - stoodStill;
    }

    /** The reading at which it will stop, unless it is told to run on. */
    long horizon() {
        return runsUntil - stoodStill;
    }

    void runFor(long nanos) {
        long real = realTime();
        stoodStill += Math.max(0, real - runsUntil);
        runsUntil = real + nanos;
    }

    private long realTime() {
        return scheduler.nanoTime() - origin;
    }
}
