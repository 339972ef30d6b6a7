package io.hedgerow.internal.group.base;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Control;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.wire.Decoder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The way by which proposals and read barriers reach consensus: this member's own core while it has a vote, and
 * otherwise a <i>delegate</i>, a voter that acts for it. It belongs to the loop.
 */
public final class Route {
    private static final long DELEGATE_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(300);
    private static final long CORE_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Tells one kind of request when to repeat all that it has outstanding. */
    public final class Retry {
        private long seenGeneration;
        private long dueAt = Host.NEVER;
        private int stalls;

        private boolean waiting;

        public boolean isDue(boolean outstanding, long now) {
            waiting = outstanding;
            boolean stalled = outstanding && loop.isDue(dueAt, now);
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

        public void sent(long now) {
            waiting = true;
            if (dueAt == Host.NEVER) dueAt = now + (patience() << Math.min(stalls, 2));
            loop.wakeBy(dueAt);
        }

        public void progressed() {
            dueAt = Host.NEVER;
            stalls = 0;
            answers++;
        }
    }

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Outbox outbox;
    private final Role role;
    private final GroupLog log;
    private final List<Retry> retries = new ArrayList<>(3);
    private @Nullable Core<?> core;
    private long delegate = Host.NOBODY;
    private long epoch;

    /** Grows whenever requests made earlier may have been forgotten. */
    private long generation;

    private long answers;
    /** The prefix when another member last needed it to move. */
    private long awaitedAfter = -1;

    public Route(ReplicaLoop loop, History history, Peers peers, Outbox outbox, Role role, GroupLog log) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.outbox = outbox;
        this.role = role;
        this.log = log;
    }

    public Retry newRetry() {
        Retry retry = new Retry();
        retries.add(retry);
        return retry;
    }

    /** Whether a command or a read, of this member or of one that it acts for, waits for consensus. */
    public boolean hasWork() {
        for (Retry retry : retries) {
            if (retry.waiting) return true;
        }
        return awaitedAfter == history.prefix();
    }

    /** Counts as work until the prefix moves, or another core takes over. */
    public void awaitDecision() {
        awaitedAfter = history.prefix();
    }

    /** A number that grows whenever such work moves. */
    public long advances() {
        return answers + history.prefix();
    }

    /** Follows changes of core, epoch and reachability. */
    public void step() {
        Configuration configuration = history.configuration();
        Core<?> voting = role.updateVote();
        if (voting != core || epoch != configuration.epoch()) {
            generation++;
            awaitedAfter = -1;
        }
        core = voting;
        epoch = configuration.epoch();
        if (core == null && !isUsable(delegate)) {
            long leader = role.reportedLeader();
            if (isUsable(leader)) choose(leader);
            else tryAnotherDelegate();
        }
    }

    public void propose(Batch batch) {
        Core<?> own = role.votingCore();
        if (own != null) own.propose(batch);
        else outbox.send(delegate, Message.FORWARD, batch::write);
    }

    public void requestRead(long id) {
        Core<?> own = role.votingCore();
        if (own != null) own.requestRead(id);
        else
            outbox.send(
                    delegate,
                    Message.READ_REQUEST,
                    out -> out.varint(role.incarnation()).varint(id));
    }

    /** Reads a {@link Message#FORWARD}, and returns what acts on it. */
    public Runnable decode(Decoder in) {
        Batch batch = Batch.read(in);
        return () -> onForward(batch);
    }

    /** Proposes for a member that has no vote. It repeats its request elsewhere if this one cannot. */
    private void onForward(Batch batch) {
        Core<?> own = role.votingCore();
        if (own == null || log.isCongested()) return;
        if (!Control.isControl(batch.id()) && history.isPast(batch.id())) return;
        own.propose(batch);
        awaitDecision();
    }

    private long patience() {
        return core != null ? CORE_PATIENCE_NANOS : DELEGATE_PATIENCE_NANOS + 4 * role.longestRoundTrip();
    }

    private void tryAnotherDelegate() {
        if (core != null) return;
        List<Long> voters = history.configuration().voters().all();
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
        return member != role.self() && history.configuration().voters().contains(member) && peers.reachable(member);
    }
}
