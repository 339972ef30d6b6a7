package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a member keeps when its {@link Role} changes: the term, the vote, the log and its pending requests. It also
 * works out the times that every role goes by.
 */
final class RaftState {
    private static final int TICKS_PER_TIMEOUT = 10;
    private static final int MAX_CLAIM_DOUBLINGS = 6;

    final Host<Message> host;
    final RaftLog log;
    final PendingRequests requests;
    private final CommittedState committed;
    /** Null where majorities decide, in which case the voters may change within the epoch. */
    private final @Nullable Electorate<Message> fixed;

    private long term;
    private long votedFor = Host.NOBODY;
    private int claimsToLead;

    RaftState(CommittedState committed, Host<Message> host) {
        this.host = host;
        this.committed = committed;
        fixed = committed.voters().goByMajority() ? null : new Electorate<>(host, committed.voters());
        log = new RaftLog(committed, host);
        requests = new PendingRequests(host, committed.voters());
        if (host.header().length > 0) {
            Decoder header = new Decoder(host.header());
            term = header.varint();
            votedFor = header.i64();
        }
        if (committed.lastTerm() > term) store(committed.lastTerm(), Host.NOBODY);
    }

    long term() {
        return term;
    }

    long votedFor() {
        return votedFor;
    }

    /** Stores a term and the vote in it. Going back on either could give one term two leaders. */
    void store(long newTerm, long vote) {
        if (newTerm < term) throw new InvariantViolation("the Raft term went back", term, newTerm);
        if (newTerm == term && votedFor != Host.NOBODY && vote != votedFor) {
            throw new InvariantViolation("a second vote in one term", term, votedFor, vote);
        }
        term = newTerm;
        votedFor = vote;
        host.storeHeader(new Encoder(18).varint(term).i64(votedFor).toByteArray());
    }

    /** The voters as of the prefix. */
    Voters committedVoters() {
        return committed.voters();
    }

    /**
     * A member that is being removed may be the only one that can win until its removal is committed (section 4.2.2).
     */
    boolean mayCampaign() {
        return log.voters().contains(host.self()) || committed.voters().contains(host.self());
    }

    /** Whether the voters that pass the test can elect a leader. */
    boolean elects(LongPredicate agrees) {
        return fixed == null ? log.voters().isQuorum(agrees) : fixed.quorums().isQuorum(agrees);
    }

    /** Whether they can commit an entry. They then also share a voter with any that could elect another leader. */
    boolean commits(LongPredicate agrees) {
        return fixed == null
                ? log.voters().isQuorum(agrees)
                : fixed.commitQuorums().isQuorum(agrees);
    }

    /** Whether enough voters for an election can be reached. */
    boolean isQuorumReachable() {
        return elects(host::reachable);
    }

    long timeout() {
        return host.tuning().electionTimeoutNanos();
    }

    /** The time between heartbeats, and between repeats of whatever went unanswered. */
    long tick() {
        return Math.max(1, timeout() / TICKS_PER_TIMEOUT);
    }

    long randomDeadline() {
        return host.now() + timeout() + host.random().nextLong(timeout());
    }

    /** When to campaign if no leader is to be expected. The first contender does so at once, and the others in turn. */
    long turnToCampaign() {
        int rank = contenders().indexOf(host.self());
        return rank < 0 ? randomDeadline() : host.now() + rank * timeout() / 4;
    }

    /** The reachable voters, beginning with the preferred leader, so that the groups of a dead leader spread out. */
    List<Long> contenders() {
        List<Long> voters = new ArrayList<>(log.voters().members());
        Collections.rotate(voters, -Math.max(0, voters.indexOf(host.preferredLeader())));
        voters.removeIf(voter -> !host.reachable(voter));
        return voters;
    }

    /** How long the preferred leader follows before it claims the lead. It doubles, in case leading goes badly. */
    long claimDelay() {
        return timeout() << Math.min(1 + claimsToLead, MAX_CLAIM_DOUBLINGS);
    }

    void countClaim() {
        claimsToLead++;
        host.count("raft.lead_claimed");
    }
}
