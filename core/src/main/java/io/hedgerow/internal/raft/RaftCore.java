package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Timer;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.raft.Message.ChangeVoters;
import io.hedgerow.internal.raft.Message.FromLeader;
import io.hedgerow.internal.raft.Message.LogReply;
import io.hedgerow.internal.raft.Message.LogRequest;
import io.hedgerow.internal.raft.Message.Nudge;
import io.hedgerow.internal.raft.Message.Outdated;
import io.hedgerow.internal.raft.Message.PreVote;
import io.hedgerow.internal.raft.Message.PreVoteReply;
import io.hedgerow.internal.raft.Message.ReadReply;
import io.hedgerow.internal.raft.Message.Request;
import io.hedgerow.internal.raft.Message.RequestVote;
import io.hedgerow.internal.raft.Message.Termed;
import io.hedgerow.internal.raft.Message.Transfer;
import io.hedgerow.internal.raft.Message.Verdict;
import io.hedgerow.internal.raft.Message.Vote;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * One member of a Raft group. This class keeps the term and the vote, and applies the rules that hold in every
 * {@link Role}; the role does the rest.
 *
 * <p>A vote or an acknowledgement, even to oneself, leaves only when all that was stored before it is durable.
 */
final class RaftCore implements Core<Message> {
    private static final int TICKS_PER_TIMEOUT = 10;

    final Host<Message> host;
    final RaftLog log;
    final Requests requests;
    private final Committed committed;
    private final Timer timer;
    private long term;
    private long votedFor = Host.NOBODY;
    private Role role;
    private int claimsToLead;

    RaftCore(Committed committed, Host<Message> host) {
        this.host = host;
        this.committed = committed;
        log = new RaftLog(committed, host);
        requests = new Requests(this, host);
        timer = new Timer(host);
        if (host.header().length > 0) {
            Decoder header = new Decoder(host.header());
            term = header.varint();
            votedFor = header.i64();
        }
        if (committed.lastTerm() > term) store(committed.lastTerm(), Host.NOBODY);
        role = new Follower(this, turnToCampaign());
        for (long voter : log.voters().all()) {
            if (voter != host.self() && mayCampaign()) host.send(voter, new Nudge());
        }
    }

    @Override
    public void propose(Batch batch) {
        requests.add(batch);
        role.rouse(host.self());
    }

    @Override
    public void requestRead(long id) {
        requests.addRead(id);
        role.rouse(host.self());
    }

    @Override
    public void transferLeadership(long target) {
        submitOnce(new Transfer(target));
        // The preference may have changed, and then this is tried again if it fails.
        if (role instanceof Follower follower) follower.planClaim();
    }

    @Override
    public boolean changeVoters(List<Long> from, List<Long> to) {
        submitOnce(new ChangeVoters(List.copyOf(from), List.copyOf(to)));
        return true;
    }

    private void submitOnce(Request request) {
        role.rouse(host.self());
        if (role.route() != Host.NOBODY) submit(request);
    }

    void submit(Request request) {
        if (role.route() == host.self()) role.receive(host.self(), request);
        else host.send(role.route(), request);
    }

    @Override
    public void receive(long from, Message message) {
        if (message instanceof Termed termed) onTermed(from, termed);
        else if (message instanceof PreVote request) onPreVote(from, request);
        else if (message instanceof ReadReply reply) onReadReply(reply);
        else if (message instanceof LogRequest request) onLogRequest(from, request);
        else role.receive(from, message);
    }

    private void onTermed(long from, Termed message) {
        if (message.term() < term) {
            // Without this answer, a member whose term ran ahead could never rejoin.
            if (message instanceof FromLeader || message instanceof RequestVote) host.send(from, new Outdated(term));
            return;
        }
        if (message instanceof RequestVote request && !request.transfer() && role.hasLiveLeader()) {
            host.count("raft.vote_ignored");
            role.rouse(from);
            return;
        }
        if (message.term() > term) {
            boolean deposed = role instanceof Leader && message instanceof Outdated;
            adopt(message.term());
            // The later term may have no leader at all, and asking is harmless if it has one.
            if (deposed) become(new Follower(this, host.now()));
        }
        if (message instanceof FromLeader && !(role instanceof Follower)) {
            if (role instanceof Leader) throw new InvariantViolation("two leaders in a term", term, from);
            stepDown();
        }
        if (message instanceof RequestVote request) onRequestVote(from, request);
        else role.receive(from, message);
    }

    private void onRequestVote(long from, RequestVote request) {
        if ((votedFor != Host.NOBODY && votedFor != from) || log.last().isAheadOf(request.last())) return;
        if (votedFor != from) store(term, from);
        stepDown();
        host.sendWhenDurable(from, new Vote(term));
    }

    private void onPreVote(long from, PreVote request) {
        if (from == role.leader() && request.proposedTerm() > term) {
            host.count("raft.leader_resigned");
            become(new Follower(this, turnToCampaign()));
        }
        Verdict verdict;
        if (role.hasLiveLeader()) verdict = Verdict.HAS_LEADER;
        else if (request.proposedTerm() <= term) verdict = Verdict.TERM_BEHIND;
        else if (log.last().isAheadOf(request.last())) verdict = Verdict.LOG_BEHIND;
        else verdict = Verdict.GRANTED;
        host.send(from, new PreVoteReply(request.proposedTerm(), term, verdict));
        role.rouse(from);
    }

    private void onLogRequest(long from, LogRequest request) {
        long previous =
                log.lastPossibleMatch(request.hint().index(), request.hint().term());
        if (previous < log.base()) host.offerCatchUp(from);
        else host.send(from, new LogReply(log.pointAt(previous), log.after(previous), log.last()));
    }

    void onReadReply(ReadReply reply) {
        long origin = reply.request().origin();
        if (origin == host.self()) requests.answered(reply);
        else host.send(origin, reply);
    }

    @Override
    public void learned(long slot, Value value) {
        requests.learned(value);
        boolean held = log.learned(slot);
        if (committed.lastTerm() > term) adopt(committed.lastTerm());
        else if (!held && role instanceof Leader) stepDown();
        else role.learned(value);
        // A learner may just have become a voter.
        if (!held && value.batches().isEmpty()) role.rouse(host.self());
    }

    @Override
    public void reachabilityChanged(long member) {
        if (host.reachable(member)) requests.reconnected(member);
        role.reachabilityChanged(member);
    }

    @Override
    public void wake() {
        timer.fired();
    }

    @Override
    public void flush() {
        if (role.deadline() <= host.now()) role.wake();
        requests.flush(role.route());
        role.flush();
        log.compact(role.neededAfter());
        timer.wakeBy(Math.min(role.deadline(), requests.deadline()));
    }

    @Override
    public long leader() {
        if (role.leader() != Host.NOBODY) return role.leader();
        List<Long> contenders = contenders();
        return contenders.isEmpty() ? host.preferredLeader() : contenders.get(0);
    }

    // What roles need.

    long term() {
        return term;
    }

    Role role() {
        return role;
    }

    void become(Role next) {
        if (role instanceof Leader) host.count("raft.stepped_down");
        role = next;
        next.begin();
    }

    /** Keeps the term, and so the vote. */
    void stepDown() {
        become(new Follower(this, randomDeadline()));
    }

    /** Enters a later term. That alone does not postpone a follower's campaign, or a hopeless rival could for ever. */
    void adopt(long laterTerm) {
        store(laterTerm, Host.NOBODY);
        long deadline = role instanceof Follower follower ? follower.electionAt() : Host.NEVER;
        become(new Follower(this, Math.min(deadline, randomDeadline())));
    }

    void voteForSelfInNextTerm() {
        store(term + 1, host.self());
    }

    private void store(long newTerm, long vote) {
        term = newTerm;
        votedFor = vote;
        host.storeHeader(new Encoder(18).varint(term).i64(votedFor).toByteArray());
    }

    /** The voters as of the prefix. */
    Voters committedVoters() {
        return committed.voters();
    }

    /** A member that is being removed may be the only one that can win until its removal is committed (section 4.2.2). */
    boolean mayCampaign() {
        return log.voters().contains(host.self()) || committed.voters().contains(host.self());
    }

    boolean isQuorumReachable() {
        return log.voters().isQuorum(host::reachable);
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

    /** When to campaign if no leader is to be expected: one contender at once, and the others in turn. */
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
    long patience() {
        return timeout() << Math.min(1 + claimsToLead, 6);
    }

    /** The leader holds up writes until this member has saved them all, so the claim waits for the disk first. */
    void claimLead() {
        claimsToLead++;
        host.count("raft.lead_claimed");
        host.sendWhenDurable(role.leader(), new Transfer(host.self()));
    }
}
