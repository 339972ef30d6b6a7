package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Backlog;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.raft.Message.Accepted;
import io.hedgerow.internal.raft.Message.ChangeVoters;
import io.hedgerow.internal.raft.Message.Forward;
import io.hedgerow.internal.raft.Message.Heartbeat;
import io.hedgerow.internal.raft.Message.HeartbeatReply;
import io.hedgerow.internal.raft.Message.Nudge;
import io.hedgerow.internal.raft.Message.ReadReply;
import io.hedgerow.internal.raft.Message.ReadRequest;
import io.hedgerow.internal.raft.Message.Rejected;
import io.hedgerow.internal.raft.Message.Relayed;
import io.hedgerow.internal.raft.Message.Request;
import io.hedgerow.internal.raft.Message.TimeoutNow;
import io.hedgerow.internal.raft.Message.Transfer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Appends, replicates and commits entries, confirms reads, changes the voters and hands over.
 *
 * <p>After a tick with nothing to do, its heartbeats say that it is idle. Once every follower in reach has answered
 * that it is quiet, the leader stops its own timer too. Safety never rests on a timer, so this can only cost time.
 */
final class Leader extends Role {
    /** Batches beyond this wait in their queue, which their origins' own limits bound. */
    static final long MAX_UNCOMMITTED_BYTES = 16L << 20;

    private static final long BUSY = Long.MAX_VALUE;

    private final long term;

    private final long noOpIndex;
    private final List<FollowerProgress> followers = new ArrayList<>();
    private final ReadRounds reads = new ReadRounds();

    /** The batches that are queued or in the log beyond the prefix, so that a repeated request adds nothing. */
    private final Backlog batches = new Backlog();

    private long durableIndex;
    private long round;
    private long tickAt;
    private boolean busySinceTick = true;
    private long idleSinceRound = BUSY;
    private @Nullable Handover handover;

    /** A transfer of leadership that is under way (section 3.10). */
    private static final class Handover {
        final long successor;
        final long abandonAt;
        boolean ordered;

        Handover(long successor, long abandonAt) {
            this.successor = successor;
            this.abandonAt = abandonAt;
        }
    }

    Leader(RaftState state, Transitions transitions) {
        super(state, transitions);

        term = state.term();
        noOpIndex = log.lastIndex() + 1;
        tickAt = host.now() + state.tick();
    }

    @Override
    void begin() {
        host.count("raft.elected");
        if (log.voters().isJoint()) host.count("raft.joint_inherited");
        for (long index = host.prefix() + 1; index < noOpIndex; index++) {
            batches.addSent(log.entry(index).value());
        }
        trackVoters(log.voters());
        trackVoters(state.committedVoters());
        append(Entry.ofBatches(term, List.of()));
    }

    @Override
    void receive(long from, Message message) {
        if (message instanceof Request request) onRequest(from, request);
        else if (message instanceof Relayed relayed) onRequest(from, relayed.request());
        else if (message instanceof Nudge) resumeTimer(from);
        else if (from == host.self() && message instanceof Accepted own) {
            durableIndex = Math.max(durableIndex, own.index());
        } else {
            FollowerProgress follower = follower(from);
            if (follower == null) return;
            if (message instanceof Accepted accepted) follower.onAccepted(accepted.index());
            else if (message instanceof Rejected rejected) follower.onRejected(rejected);
            else if (message instanceof HeartbeatReply reply) follower.onHeartbeatReply(reply);
        }
    }

    private void onRequest(long from, Request request) {
        stayAwake();
        if (request instanceof Forward forward) forward.batches().forEach(batches::add);
        else if (request instanceof ReadRequest read) reads.add(from, read);
        else if (request instanceof Transfer transfer) beginHandover(transfer.target());
        else if (request instanceof ChangeVoters change) beginChange(change);
    }

    @Override
    void flush() {
        commit();
        if (handover == null) {
            finishChange();
            while (batches.hasUnsent() && log.uncommittedBytes() < MAX_UNCOMMITTED_BYTES) {
                append(Entry.ofBatches(term, batches.takeUnsent()));
            }
        }
        for (FollowerProgress follower : followers) follower.flush();
        if (!reads.isEmpty()) serveReads();
        if (handover != null) continueHandover(handover);
        else if (isRemoved()) leave();
        else if (idleSinceRound != BUSY && areFollowersQuiet()) goQuiet();
    }

    /**
     * The leader's own write runs beside the followers', and counts like theirs: once it is durable (section 10.2.1).
     */
    private void append(Entry entry) {
        // Two entries with one index and term must be the same entry, which holds only if each term has one author.
        if (term != state.term() || term < log.termAt(log.lastIndex())) {
            throw new InvariantViolation("a leader appends after its term has ended", term, state.term(), log.last());
        }
        stayAwake();
        log.append(entry);
        host.sendWhenDurable(host.self(), new Accepted(term, log.lastIndex()));
    }

    private void commit() {
        commitIfReplicated(durableIndex);
        for (FollowerProgress follower : followers) commitIfReplicated(follower.match());
    }

    /**
     * Only entries of this term are committed by counting. One of an earlier term may yet be replaced, however many
     * hold it (section 3.6.2).
     */
    private void commitIfReplicated(long index) {
        if (index <= log.commit() || index < noOpIndex) return;
        if (isQuorum(durableIndex >= index, follower -> follower.match() >= index)) log.commitTo(index);
    }

    /**
     * Whether an entry of this term is committed. Until one is, the commit index may fall short of what earlier leaders
     * committed.
     */
    private boolean isEstablished() {
        return log.commit() >= noOpIndex;
    }

    @Override
    void learned(Value value) {
        batches.removeAll(value);
        if (value.batches().isEmpty()) followers.removeIf(follower -> !isTracked(follower.member));
    }

    private void serveReads() {
        if (!isEstablished()) return;
        if (reads.needsRound()) {
            broadcastHeartbeat();
            reads.beginRound(round);
        }
        reads.release(number -> isQuorum(true, follower -> follower.hasConfirmed(number)), read -> {
            ReadReply reply = new ReadReply(read.request(), log.commit());
            if (read.via() == host.self()) state.requests.onReadReply(reply);
            else host.send(read.via(), reply);
        });
    }

    // Joint consensus (section 4.3).

    private void beginChange(ChangeVoters change) {
        Voters voters = log.voters();
        boolean settled = isEstablished() && log.areVotersCommitted() && !voters.isJoint();
        if (!settled || handover != null || !voters.members().equals(change.from())) return;
        if (change.to().isEmpty() || change.to().equals(change.from())) return;
        // A delayed request may name a member that has been removed since.
        if (!host.remainMembers(change.to())) return;
        host.count("raft.joint_entered");
        Voters joint = new Voters(change.to(), change.from());
        trackVoters(joint);
        append(Entry.ofVoters(term, joint));
    }

    private void finishChange() {
        if (log.voters().isJoint() && log.areVotersCommitted() && isEstablished()) {
            append(Entry.ofVoters(term, Voters.of(log.voters().members())));
        }
    }

    private void trackVoters(Voters voters) {
        for (long voter : voters.all()) {
            if (voter != host.self() && follower(voter) == null)
                followers.add(new FollowerProgress(voter, term, log, host));
        }
    }

    /** Departing voters get entries until their removal is committed, so that they learn of it. */
    private boolean isTracked(long member) {
        return log.voters().contains(member) || state.committedVoters().contains(member);
    }

    private boolean isRemoved() {
        return log.areVotersCommitted() && !log.voters().contains(host.self());
    }

    private void leave() {
        host.count("raft.leader_removed");
        List<Long> successors = state.contenders();
        if (!successors.isEmpty()) beginHandover(successors.get(0));
        if (handover == null) transitions.stepDown();
        else continueHandover(handover);
    }

    // Transfer (section 3.10).

    private void beginHandover(long target) {
        boolean eligible = target != host.self() && log.voters().members().contains(target) && host.reachable(target);
        if (handover != null || !eligible) return;
        host.count("raft.transfer");
        handover = new Handover(target, host.now() + state.timeout());
    }

    private void continueHandover(Handover current) {
        FollowerProgress successor = follower(current.successor);
        if (successor == null || host.now() >= current.abandonAt) {
            host.count("raft.transfer_abandoned");
            handover = null;
            if (isRemoved()) transitions.stepDown();
            else flush();
        } else if (!current.ordered && successor.match() == log.lastIndex()) {
            current.ordered = true;
            host.send(successor.member, new TimeoutNow(term));
        }
    }

    // Time.

    @Override
    long deadline() {
        return tickAt;
    }

    @Override
    void wake() {
        long lately = host.now() - state.timeout();
        // Followers stick to a leader that they hear, so one that cannot hear them must make way (section 6.2).
        if (!isQuorum(true, follower -> follower.isHeardSince(lately))) {
            host.count("raft.quorum_lost");
            transitions.stepDown();
            return;
        }
        boolean idle = !busySinceTick && log.commit() == log.lastIndex() && reads.isEmpty() && handover == null;
        idleSinceRound = idle ? Math.min(idleSinceRound, round + 1) : BUSY;
        busySinceTick = false;
        tickAt = host.now() + state.tick();
        if (handover != null) handover.ordered = false;
        followers.forEach(FollowerProgress::tick);
        broadcastHeartbeat();
    }

    private void broadcastHeartbeat() {
        round++;
        for (FollowerProgress follower : followers) follower.heartbeat(round, idleSinceRound != BUSY);
    }

    private boolean areFollowersQuiet() {
        for (FollowerProgress follower : followers) {
            if (host.reachable(follower.member) && !follower.isQuietSince(idleSinceRound)) return false;
        }
        return state.commits(host::reachable);
    }

    private void goQuiet() {
        if (tickAt != Host.NEVER) host.count("raft.quiet");
        tickAt = Host.NEVER;
    }

    private void stayAwake() {
        busySinceTick = true;
        idleSinceRound = BUSY;
        if (tickAt != Host.NEVER) return;
        tickAt = host.now() + state.tick();
        // The followers were told to be quiet, so their silence must not be taken for a lost quorum.
        followers.forEach(FollowerProgress::markHeard);
    }

    @Override
    void resumeTimer(long cause) {
        stayAwake();
        FollowerProgress follower = follower(cause);
        if (follower != null) follower.heartbeat(Heartbeat.NO_REPLY, false);
    }

    @Override
    void reachabilityChanged(long member) {
        FollowerProgress follower = follower(member);
        if (follower == null) return;
        if (host.reachable(member)) follower.reconnected();
        if (host.reachable(member) || !state.commits(host::reachable) || follower.match() < log.lastIndex())
            stayAwake();
    }

    @Override
    long leader() {
        return host.self();
    }

    @Override
    boolean hasLiveLeader() {
        return true;
    }

    @Override
    long neededAfter() {
        long needed = Long.MAX_VALUE;
        long lately = host.now() - state.timeout();
        for (FollowerProgress follower : followers) {
            if (host.reachable(follower.member) && follower.isHeardSince(lately)) {
                needed = Math.min(needed, follower.neededAfter());
            }
        }
        return needed;
    }

    /** The one test for commits, reads and check-quorum. A leader outside the configuration does not count itself. */
    private boolean isQuorum(boolean self, Predicate<FollowerProgress> agrees) {
        return state.commits(voter -> {
            if (voter == host.self()) return self;
            FollowerProgress follower = follower(voter);
            return follower != null && agrees.test(follower);
        });
    }

    private @Nullable FollowerProgress follower(long member) {
        for (int i = 0; i < followers.size(); i++) {
            if (followers.get(i).member == member) return followers.get(i);
        }
        return null;
    }
}
