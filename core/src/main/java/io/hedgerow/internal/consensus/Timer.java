package io.hedgerow.internal.consensus;

/**
 * A core's one timer. A busy core puts its deadline off with every burst, so a timer that is set for an earlier time is
 * left alone: the core is woken early, never late, and names its deadline again in the flush that follows.
 */
public final class Timer {
    private final Host<?> host;
    private long setFor = Host.NEVER;

    public Timer(Host<?> host) {
        this.host = host;
    }

    /** Has the core woken by the deadline, or not at all if that is {@link Host#NEVER}. */
    public void wakeBy(long deadline) {
        if (deadline == Host.NEVER ? setFor == Host.NEVER : setFor <= deadline) return;
        setFor = deadline;
        host.wakeAt(deadline);
    }

    /** Must be called from {@link Core#wake}. Returns the time for which the timer was set. */
    public long fired() {
        long due = setFor;
        setFor = Host.NEVER;
        return due;
    }
}
