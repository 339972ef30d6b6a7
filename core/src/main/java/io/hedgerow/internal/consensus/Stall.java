package io.hedgerow.internal.consensus;

/**
 * Notices that work has stopped moving. Each retry interval without progress is a strike. A member that was frozen for
 * many intervals counts one, so it reads what has arrived meanwhile before it blames anybody.
 */
public final class Stall {
    private static final int MAX_STRIKES_PER_RESEND = 16;
    private static final int MAX_STRIKES_BEFORE_RESEND = 8;
    private static final int CHEAP_BYTES = 4 << 10;

    private final Host<?> host;
    private final Electorate<?> electorate;
    private long progress;
    private long deadline = Host.NEVER;
    private int strikes;
    /** The strikes at this progress, which {@link #clear} does not forgive. */
    private int strikesHere;

    public Stall(Host<?> host, Electorate<?> electorate) {
        this.host = host;
        this.electorate = electorate;
    }

    /**
     * Starts or goes on watching, and returns whether a new strike has just fallen.
     *
     * @param progress any number that changes when the work moves
     */
    public boolean strikes(long progress) {
        boolean moved = deadline == Host.NEVER || progress != this.progress;
        if (!moved && host.now() < deadline) return false;
        if (progress != this.progress) strikesHere = 0;
        else if (!moved) strikesHere++;
        this.progress = progress;
        strikes = moved ? 0 : strikes + 1;
        deadline = host.now() + electorate.retryNanos();
        return !moved;
    }

    /** The strikes since the work last moved. */
    public int count() {
        return strikes;
    }

    public boolean hasTimedOut() {
        return strikes >= Electorate.RETRIES_PER_TIMEOUT;
    }

    /**
     * Whether this strike is one at which to send so many bytes again. A slow link may still be busy with them, and
     * repeats at a steady pace would then queue up until nothing else got through.
     */
    public boolean isResendDue(long bytes) {
        if (bytes < CHEAP_BYTES || strikesHere % MAX_STRIKES_PER_RESEND == 0) return true;
        long first = Math.min(MAX_STRIKES_BEFORE_RESEND, 1 + bytes / Value.FULL_BYTES);
        return strikesHere % first == 0 && Long.bitCount(strikesHere / first) == 1;
    }

    /** When the next strike falls; {@link Host#NEVER} while nothing is watched. */
    public long deadline() {
        return deadline;
    }

    public void clear() {
        deadline = Host.NEVER;
        strikes = 0;
    }
}
