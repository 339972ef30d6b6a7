package io.hedgerow.internal.group.base;

import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Grant;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.history.Lease;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.shared.Trust;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Who this replica is in its group, which core it runs, and whom it takes for the leader. It belongs to the loop. */
public final class Role {
    private final History history;
    private final Peers peers;
    private final long group;
    private final long incarnation;
    private @Nullable Core<?> core;
    private @Nullable Core<?> voting;
    private long reportedLeader = Host.NOBODY;
    private long joinedAt;
    private Grant grant = Grant.NONE;

    public Role(History history, Peers peers, long group, long incarnation) {
        this.history = history;
        this.peers = peers;
        this.group = group;
        this.incarnation = incarnation;
    }

    public long self() {
        return peers.self();
    }

    public long group() {
        return group;
    }

    /** Tells this replica from every earlier one of the group on this member, across restarts. It only grows. */
    public long incarnation() {
        return incarnation;
    }

    /** Whether this very incarnation won the lease. */
    public boolean holds(Lease lease) {
        return lease.holder() == self() && lease.incarnation() == incarnation;
    }

    /** Notes the version of the plan that gave this member its replica. */
    public void joinAt(long plan) {
        joinedAt = plan;
    }

    /**
     * Whether the history has reached this replica's admission. An earlier replica on this member may be in older
     * configurations, and its votes are gone.
     */
    public boolean isAdmitted() {
        Configuration current = history.configuration();
        return current.plan() >= joinedAt && current.includes(self());
    }

    /** The running core, which a learner has too. */
    public @Nullable Core<?> core() {
        return core;
    }

    public void setCore(@Nullable Core<?> next) {
        core = next;
    }

    /** The core, if this member has a vote and can cast it. */
    public @Nullable Core<?> votingCore() {
        return voting == core ? core : null;
    }

    public boolean canVote() {
        return votingCore() != null;
    }

    /** The half of the voters that this replica knows to be a quorum in the present epoch, or none. */
    public List<Long> grantedHalf() {
        return grant.halfIn(history.configuration());
    }

    /** Whether a seal now would end a grant that the group depends on, with no witness at hand to give the next. */
    public boolean wouldSealStopGroup(Trust trust) {
        Voters voters = history.configuration().voters();
        if (!voters.hasActiveWitness() || peers.reachable(voters.witness())) return false;
        return !voters.isQuorum(voter -> voter == self() || (peers.reachable(voter) && !trust.doubts(voter)));
    }

    /** A core's quorums are fixed, so the caller must drop one that runs. */
    public void setGrant(Grant next) {
        grant = next;
    }

    /** Who leads by this member's core, or else as some voter last said, or else who should. */
    public long leader() {
        Core<?> own = votingCore();
        long leader = own != null ? own.leader() : reportedLeader;
        return leader != Host.NOBODY ? leader : preferredMember();
    }

    /**
     * The member that should lead and be master. Unless an operator has named one, voters take groups round-robin by id, so
     * that the work spreads evenly. While that member is away, its groups are spread over the others in the same way.
     */
    public long preferredMember() {
        List<Long> voters = history.configuration().voters().members();
        long favoured = history.favour().member();
        long first = voters.contains(favoured) ? favoured : voters.get((int) (group % voters.size()));
        if (peers.reachable(first)) return first;
        List<Long> present = voters.stream().filter(peers::reachable).toList();
        return present.isEmpty() ? first : present.get((int) (group / voters.size() % present.size()));
    }

    /** The round trip to the most distant voter. */
    public long longestRoundTrip() {
        long longest = 0;
        for (long voter : history.configuration().voters().members())
            longest = Math.max(longest, peers.roundTrip(voter));
        return longest;
    }

    /** Takes up or gives up the vote, as the configuration says, and returns the core that casts it. */
    @Nullable
    Core<?> updateVote() {
        voting = history.configuration().voters().contains(self()) ? core : null;
        return voting;
    }

    long reportedLeader() {
        return reportedLeader;
    }

    void heardOfLeader(long leader) {
        if (leader != Host.NOBODY) reportedLeader = leader;
    }
}
