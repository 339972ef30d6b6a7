package io.hedgerow.internal.consensus;

import java.util.concurrent.TimeUnit;

/**
 * Notices that work has stopped moving, by counting the retry intervals that pass without progress. A member that was
 * frozen for many intervals counts only one, so it reads what has arrived meanwhile before it blames anybody.
 */
public final class StallDetector {
    private static final int MAX_INTERVALS_PER_RESEND = 16;
    private static final int MAX_INTERVALS_BEFORE_RESEND = 8;
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final int CHEAP_BYTES = 4 << 10;

    private final Host<?> host;
    private final Electorate<?> electorate;
    private long progress;
    private long deadline = Host.NEVER;
    private int intervals;
    /** The same count, except that only progress resets it, and {@link #clear} does not. */
    private int intervalsAtThisProgress;

    public StallDetector(Host<?> host, Electorate<?> electorate) {
        this.host = host;
        this.electorate = electorate;
    }

    /**
     * Starts or goes on watching, and returns whether another retry interval has just passed without progress.
     *
     * @param progress any number that changes when the work moves
     */
    public boolean isOverdue(long progress) {
        boolean moved = deadline == Host.NEVER || progress != this.progress;
        if (!moved && host.now() < deadline) return false;
        if (progress != this.progress) intervalsAtThisProgress = 0;
        else if (!moved) intervalsAtThisProgress++;
        this.progress = progress;
        intervals = moved ? 0 : intervals + 1;
        deadline = host.now() + electorate.retryNanos();
        return !moved;
    }

    /** How many retry intervals have passed since the work last moved. */
    public int overdueIntervals() {
        return intervals;
    }

    public boolean hasTimedOut() {
        return intervals >= Electorate.RETRIES_PER_TIMEOUT;
    }

    /**
     * Whether it is time to send so many bytes again. Large resends back off exponentially: a slow link may still be
     * busy with the first copy, and repeats at a steady pace would queue up until nothing else got through.
     */
    public boolean isResendDue(long bytes) {
        // How soon a link drains has nothing to do with the timeout, so a short one must not shorten the longest pause.
        long longest =
                Math.max(MAX_INTERVALS_PER_RESEND, Long.highestOneBit(LONGEST_PAUSE_NANOS / electorate.retryNanos()));
        if (bytes < CHEAP_BYTES || intervalsAtThisProgress % longest == 0) return true;
        long first = Math.min(MAX_INTERVALS_BEFORE_RESEND, 1 + bytes / Value.FULL_BYTES);
        return intervalsAtThisProgress % first == 0 && Long.bitCount(intervalsAtThisProgress / first) == 1;
    }

    /** When the present retry interval ends; {@link Host#NEVER} while nothing is watched. */
    public long deadline() {
        return deadline;
    }

    public void clear() {
        deadline = Host.NEVER;
        intervals = 0;
    }
}
