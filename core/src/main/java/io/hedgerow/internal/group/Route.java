package io.hedgerow.internal.group;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The way by which proposals and read barriers reach consensus: this member's own core while it has a vote, and
 * otherwise a voter that acts for it.
 */
final class Route {
    private static final long DELEGATE_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(300);
    private static final long CORE_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Tells one kind of request when to repeat all that it has outstanding. */
    final class Retry {
        private long seenGeneration;
        private long dueAt = Host.NEVER;
        private int stalls;

        boolean isDue(boolean outstanding, long now) {
            boolean stalled = outstanding && replica.isDue(dueAt, now);
            if (stalled) {
                stalls++;
                tryAnotherDelegate();
            }
            boolean due = outstanding && (stalled || seenGeneration != generation);
            seenGeneration = generation;
            if (due || !outstanding) dueAt = Host.NEVER;
            if (outstanding) sent(now);
            return due;
        }

        void sent(long now) {
            if (dueAt == Host.NEVER) dueAt = now + (patience() << Math.min(stalls, 2));
            replica.wakeBy(dueAt);
        }

        void progressed() {
            dueAt = Host.NEVER;
            stalls = 0;
        }
    }

    private final Replica replica;
    private @Nullable Core<?> core;
    private long delegate = Host.NOBODY;
    private long epoch;

    /** Grows whenever requests made earlier may have been forgotten. */
    private long generation;

    Route(Replica replica) {
        this.replica = replica;
    }

    Retry newRetry() {
        return new Retry();
    }

    /** Follows changes of core, epoch and reachability. */
    void step() {
        Configuration configuration = replica.configuration();
        Core<?> voting = configuration.voters().contains(replica.self()) ? replica.core() : null;
        if (voting != core || epoch != configuration.epoch()) generation++;
        core = voting;
        epoch = configuration.epoch();
        if (core == null && !isUsable(delegate)) {
            long leader = replica.progress.reportedLeader();
            if (isUsable(leader)) choose(leader);
            else tryAnotherDelegate();
        }
    }

    /** The core, if this member has a vote and can cast it. */
    @Nullable
    Core<?> votingCore() {
        return core == replica.core() ? core : null;
    }

    boolean canVote() {
        return votingCore() != null;
    }

    void propose(Batch batch) {
        Core<?> own = votingCore();
        if (own != null) own.propose(batch);
        else replica.send(delegate, Message.FORWARD, batch::write);
    }

    void requestRead(long id) {
        Core<?> own = votingCore();
        if (own != null) own.requestRead(id);
        else
            replica.send(
                    delegate,
                    Message.READ_REQUEST,
                    out -> out.varint(replica.incarnation).varint(id));
    }

    /** Proposes for a member that has no vote. It repeats its request elsewhere if this one cannot. */
    void onForward(Batch batch) {
        Core<?> own = votingCore();
        if (own == null || replica.services.journal().isCongested()) return;
        if (Control.isControl(batch.id()) || !replica.history().isPast(batch.id())) own.propose(batch);
    }

    long longestRoundTrip() {
        long longest = 0;
        for (long voter : replica.configuration().voters().members()) {
            longest = Math.max(longest, replica.peers().roundTrip(voter));
        }
        return longest;
    }

    private long patience() {
        return core != null ? CORE_PATIENCE_NANOS : DELEGATE_PATIENCE_NANOS + 4 * longestRoundTrip();
    }

    private void tryAnotherDelegate() {
        if (core != null) return;
        List<Long> voters = replica.configuration().voters().all();
        int current = voters.indexOf(delegate);
        for (int step = 1; step <= voters.size(); step++) {
            long next = voters.get((current + step) % voters.size());
            if (isUsable(next)) {
                choose(next);
                return;
            }
        }
        delegate = Host.NOBODY;
    }

    private void choose(long voter) {
        if (voter != delegate) generation++;
        delegate = voter;
    }

    private boolean isUsable(long member) {
        return member != replica.self()
                && replica.configuration().voters().contains(member)
                && replica.peers().reachable(member);
    }
}
