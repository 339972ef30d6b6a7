package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.raft.Message.Accepted;
import io.hedgerow.internal.raft.Message.Append;
import io.hedgerow.internal.raft.Message.FromLeader;
import io.hedgerow.internal.raft.Message.Heartbeat;
import io.hedgerow.internal.raft.Message.HeartbeatReply;
import io.hedgerow.internal.raft.Message.Nudge;
import io.hedgerow.internal.raft.Message.Rejected;
import io.hedgerow.internal.raft.Message.Relayed;
import io.hedgerow.internal.raft.Message.Request;
import io.hedgerow.internal.raft.Message.TimeoutNow;
import io.hedgerow.internal.raft.Message.Transfer;
import java.util.Map;
import java.util.TreeMap;

/**
 * Takes entries from the leader, and campaigns if the leader falls silent. Learners are followers that never do.
 *
 * <p>A follower is <em>quiet</em>, with no election timer, when an idle leader has said so or when no election could
 * help. It is never quiet while it has requests, so whoever needs a leader notices that there is none.
 */
final class Follower extends Role {
    private static final long NONE = -1;

    /** A voter that was last known to have a leader which this member cannot hear. */
    private final long relay;

    private long leader = Host.NOBODY;
    private long trustedUntil;
    private long electionAt;
    private long claimAt = Host.NEVER;

    /** Whether the last append matched this log. */
    private boolean matchesLeader;

    /** The index to acknowledge at the next flush. */
    private long unacknowledged = NONE;

    /** A committed index that this log lacks. It is acknowledged once the runtime has caught up to it. */
    private long awaitedFromCatchUp = NONE;

    /** The members that lately sent requests through this one, and until when they get news of decisions from it. */
    private final Map<Long, Long> relayingFor = new TreeMap<>();

    private boolean hasNews;

    Follower(RaftState state, Transitions transitions, long electionAt, long relay) {
        super(state, transitions);
        this.relay = relay;
        this.electionAt = electionAt;
    }

    @Override
    void receive(long from, Message message) {
        if (message instanceof FromLeader) heardFrom(from);
        if (message instanceof Append append) onAppend(append);
        else if (message instanceof Heartbeat heartbeat) onHeartbeat(heartbeat);
        else if (message instanceof TimeoutNow) onTimeoutNow();
        else if (message instanceof Request request) passOn(from, request);
    }

    private void heardFrom(long sender) {
        if (leader != sender) {
            leader = sender;
            planClaim();
        }
        trustLeader();
    }

    private void trustLeader() {
        trustedUntil = host.now() + state.timeout();
        electionAt = state.randomDeadline();
    }

    private void onAppend(Append append) {
        EntryId previous = append.previous();
        matchesLeader = log.merge(previous, append.entries());
        if (matchesLeader) {
            // Entries beyond this request may be left over from another leader. Acknowledging or committing them would
            // vouch for entries that this leader never sent.
            long verified = previous.index() + append.entries().size();
            unacknowledged = Math.max(unacknowledged, verified);
            awaitedFromCatchUp = NONE;
            log.commitTo(Math.min(append.commit(), verified));
        } else {
            host.count("raft.append_rejected");
            host.send(leader, new Rejected(state.term(), previous.index(), log.hintBefore(previous)));
            if (previous.index() <= append.commit()) awaitedFromCatchUp = previous.index();
        }
    }

    private void onHeartbeat(Heartbeat heartbeat) {
        EntryId committed = heartbeat.committed();
        if (log.termAt(committed.index()) == committed.term()) log.commitTo(committed.index());
        if (heartbeat.round() == Heartbeat.NO_REPLY) return;
        boolean quiet = heartbeat.idle() && log.last().equals(committed) && state.requests.isEmpty();
        if (quiet) electionAt = Host.NEVER;
        // This only says that no later term is known here, so a read need not wait for the disk.
        host.send(leader, new HeartbeatReply(state.term(), heartbeat.round(), quiet));
    }

    private void onTimeoutNow() {
        if (state.mayCampaign() && state.isQuorumReachable()) transitions.becomeCandidate(true);
    }

    private void passOn(long from, Request request) {
        resumeTimer(from);
        if (leader == Host.NOBODY || leader == from) return;
        host.count("raft.relayed");
        host.send(leader, new Relayed(request));
        relayingFor.put(from, host.now() + state.timeout());
        hasNews = true;
    }

    @Override
    void learned(Value value) {
        hasNews = true;
    }

    @Override
    void flush() {
        if (awaitedFromCatchUp != NONE && awaitedFromCatchUp <= log.commit()) {
            unacknowledged = Math.max(unacknowledged, awaitedFromCatchUp);
            awaitedFromCatchUp = NONE;
        }
        if (unacknowledged != NONE) {
            host.sendWhenDurable(leader, new Accepted(state.term(), unacknowledged));
            unacknowledged = NONE;
        }
        if (hasNews && !relayingFor.isEmpty()) {
            relayingFor.values().removeIf(until -> until < host.now());
            relayingFor.keySet().forEach(host::offerCatchUp);
        }
        hasNews = false;
    }

    @Override
    void resumeTimer(long cause) {
        if (!isQuiet()) return;
        if (leader == Host.NOBODY) {
            electionAt = state.turnToCampaign();
            return;
        }
        trustLeader();
        host.send(leader, new Nudge());
    }

    @Override
    void reachabilityChanged(long member) {
        if (member == leader && !host.reachable(member)) {
            host.count("raft.leader_lost");
            transitions.becomeFollower(state.turnToCampaign(), Host.NOBODY);
        } else if (leader == Host.NOBODY) {
            resumeTimer(member);
        } else {
            planClaim();
        }
    }

    @Override
    long deadline() {
        return Math.min(electionAt, claimAt);
    }

    @Override
    void wake() {
        if (electionAt > host.now()) {
            claimLead();
        } else if (state.mayCampaign() && (state.isQuorumReachable() || !state.requests.isEmpty())) {
            transitions.becomePreCandidate(leader == Host.NOBODY ? relay : Host.NOBODY);
        } else {
            transitions.becomeFollower(Host.NEVER, Host.NOBODY);
        }
    }

    /** If this member is the preferred leader, sets the time at which it will ask to take over. */
    void planClaim() {
        boolean preferred = leader != Host.NOBODY && host.preferredLeader() == host.self();
        claimAt = preferred ? host.now() + state.claimDelay() : Host.NEVER;
    }

    /** A claim pauses writes, so it is made only by a member that could take over at once. */
    private void claimLead() {
        claimAt = Host.NEVER;
        if (host.preferredLeader() != host.self() || !state.isQuorumReachable()) return;
        if (!matchesLeader && !isQuiet()) {
            planClaim();
            return;
        }
        state.countClaim();
        // The leader holds up writes until this member has saved them all, so the claim waits for the disk first.
        host.sendWhenDurable(leader, new Transfer(host.self()));
    }

    @Override
    long leader() {
        return leader;
    }

    @Override
    long route() {
        return leader != Host.NOBODY ? leader : relay;
    }

    @Override
    boolean hasLiveLeader() {
        return leader != Host.NOBODY && (isQuiet() || host.now() < trustedUntil);
    }

    long electionAt() {
        return electionAt;
    }

    private boolean isQuiet() {
        return electionAt == Host.NEVER;
    }
}
