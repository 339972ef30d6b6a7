package io.hedgerow.internal.consensus;

import java.util.List;
import java.util.function.Function;

/**
 * Sends a {@link Backlog} to one other voter, and notices when nothing comes of it. The core chooses that voter: the
 * leader, or a relay that can reach the leader.
 *
 * <p>Forwarded batches are not acknowledged, so the only sign of success is that they are decided. If none is, the
 * forwarder sends them all again after half a timeout, and reports failure after a whole one. Nothing here bears on
 * safety, because the runtime ignores a batch that is decided twice. It belongs to its core's thread.
 */
public final class Forwarder<M> {
    /** What {@link #check} has found. */
    public enum Status {
        /** The work is moving, or it is too early to tell. */
        WAITING,
        /** Another retry interval has passed without progress. */
        OVERDUE,
        /** Half the timeout has passed without progress, so every batch will be sent again. */
        RESENDING,
        /** The whole timeout has passed without progress. The core must choose another target. */
        TIMED_OUT
    }

    private final Host<M> host;
    private final Electorate<M> electorate;
    private final Backlog backlog;
    private final Function<List<Batch>, M> envelope;
    private final StallDetector stall;
    private long target = Host.NOBODY;

    /** {@code envelope} makes the protocol's message for some batches. */
    public Forwarder(Host<M> host, Electorate<M> electorate, Backlog backlog, Function<List<Batch>, M> envelope) {
        this.host = host;
        this.electorate = electorate;
        this.backlog = backlog;
        this.envelope = envelope;
        stall = new StallDetector(host, electorate);
    }

    /** The voter that gets the batches, or {@link Host#NOBODY} while this member keeps them. */
    public long target() {
        return target;
    }

    public boolean hasTarget() {
        return target != Host.NOBODY;
    }

    /** Starts over with a voter, which will get the whole backlog. Naming this member, or nobody, stops forwarding. */
    public void redirect(long voter) {
        target = voter == host.self() ? Host.NOBODY : voter;
        backlog.rewind();
        stall.clear();
    }

    public boolean canRelay(long voter) {
        return voter != host.self() && host.reachable(voter);
    }

    /** The next voter after this one, going round, that can be reached and is not this member; or nobody. */
    public long relayAfter(long voter) {
        return electorate.nextAfter(voter, this::canRelay);
    }

    /**
     * Starts or goes on watching the target.
     *
     * @param progress any number that changes when the forwarded work moves
     */
    public Status check(long progress) {
        if (!stall.isOverdue(progress)) return Status.WAITING;
        if (stall.hasTimedOut()) return Status.TIMED_OUT;
        if (stall.overdueIntervals() != Electorate.RETRIES_PER_TIMEOUT / 2) return Status.OVERDUE;
        backlog.rewind();
        return Status.RESENDING;
    }

    /** As {@link #check}, for a core that never gives up on its target: after a timeout the wait begins again. */
    public Status persist(long progress) {
        Status status = check(progress);
        if (status != Status.TIMED_OUT) return status;
        stall.clear();
        return check(progress);
    }

    /** Stops watching, because there is nothing to wait for. */
    public void idle() {
        stall.clear();
    }

    /** Sends the target every batch that it has not been sent, and returns when {@link #check} is next due. */
    public long flush() {
        while (backlog.hasUnsent()) host.send(target, envelope.apply(backlog.takeUnsent()));
        return stall.deadline();
    }
}
