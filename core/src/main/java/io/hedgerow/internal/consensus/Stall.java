package io.hedgerow.internal.consensus;

/**
 * Notices that work has stopped moving. Each retry interval without progress is a strike. A member that was frozen for
 * many intervals counts one, so it reads what has arrived meanwhile before it blames anybody.
 */
public final class Stall {
    private static final int MAX_STRIKES_PER_RESEND = 8;

    private final Host<?> host;
    private final Peers<?> peers;
    private long progress;
    private long deadline = Host.NEVER;
    private int strikes;

    public Stall(Host<?> host, Peers<?> peers) {
        this.host = host;
        this.peers = peers;
    }

    /**
     * Starts or goes on watching, and returns whether a new strike has just fallen.
     *
     * @param progress any number that changes when the work moves
     */
    public boolean strikes(long progress) {
        boolean moved = deadline == Host.NEVER || progress != this.progress;
        if (!moved && host.now() < deadline) return false;
        this.progress = progress;
        strikes = moved ? 0 : strikes + 1;
        deadline = host.now() + peers.retryNanos();
        return !moved;
    }

    /** The strikes since the work last moved. */
    public int count() {
        return strikes;
    }

    public boolean hasTimedOut() {
        return strikes >= Peers.RETRIES_PER_TIMEOUT;
    }

    /** Whether this strike is one at which to send so many bytes again: a slow link may still be busy with them. */
    public boolean isResendDue(long bytes) {
        return strikes % Math.min(MAX_STRIKES_PER_RESEND, 1 + bytes / Value.FULL_BYTES) == 0;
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
