package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Timer;
import io.hedgerow.internal.consensus.Value;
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
import java.util.List;
import java.util.function.Consumer;

/**
 * One member of a Raft group. This class applies the rules that hold in every {@link Role}, and changes the role when
 * asked to. The role does the rest, and {@link RaftState} holds what outlasts it.
 *
 * <p>A vote or an acknowledgement, even to oneself, leaves only when all that was stored before it is durable.
 */
final class RaftCore implements Core<Message>, Transitions {
    final RaftState state;
    private final Host<Message> host;
    private final RaftLog log;
    private final PendingRequests requests;
    private final CommittedState committed;
    private final Timer timer;
    private final Consumer<Request> submit = this::submit;
    private Role role;

    RaftCore(CommittedState committed, Host<Message> host) {
        this.host = host;
        this.committed = committed;
        state = new RaftState(committed, host);
        log = state.log;
        requests = state.requests;
        timer = new Timer(host);
        role = new Follower(state, this, state.turnToCampaign(), Host.NOBODY);
        for (long voter : log.voters().all()) {
            if (voter != host.self() && state.mayCampaign()) host.send(voter, new Nudge());
        }
    }

    @Override
    public void propose(Batch batch) {
        requests.add(batch);
        role.resumeTimer(host.self());
    }

    @Override
    public void requestRead(long id) {
        requests.addRead(id);
        role.resumeTimer(host.self());
    }

    @Override
    public void transferLeadership(long target) {
        submitOnce(new Transfer(target));
        // The preference may have changed, and then this is tried again if it fails.
        if (role instanceof Follower follower) follower.planClaim();
    }

    @Override
    public boolean changeVoters(List<Long> from, List<Long> to) {
        // A grant or a commit quorum belongs to one set of voters.
        if (!committed.voters().goByMajority()) return false;
        submitOnce(new ChangeVoters(List.copyOf(from), List.copyOf(to)));
        return true;
    }

    private void submitOnce(Request request) {
        role.resumeTimer(host.self());
        if (role.route() != Host.NOBODY) submit(request);
    }

    private void submit(Request request) {
        if (role.route() == host.self()) role.receive(host.self(), request);
        else host.send(role.route(), request);
    }

    @Override
    public void receive(long from, Message message) {
        if (message instanceof Termed termed) onTermed(from, termed);
        else if (message instanceof PreVote request) onPreVote(from, request);
        else if (message instanceof ReadReply reply) requests.onReadReply(reply);
        else if (message instanceof LogRequest request) onLogRequest(from, request);
        else role.receive(from, message);
    }

    private void onTermed(long from, Termed message) {
        if (message.term() < state.term()) {
            // Without this answer, a member whose term ran ahead could never rejoin.
            if (message instanceof FromLeader || message instanceof RequestVote)
                host.send(from, new Outdated(state.term()));
            return;
        }
        if (message instanceof RequestVote request && !request.transfer() && role.hasLiveLeader()) {
            host.count("raft.vote_ignored");
            role.resumeTimer(from);
            return;
        }
        if (message.term() > state.term()) {
            boolean deposed = role instanceof Leader && message instanceof Outdated;
            adoptTerm(message.term());
            // The later term may have no leader at all, and asking is harmless if it has one.
            if (deposed) becomeFollower(host.now(), Host.NOBODY);
        }
        if (message instanceof FromLeader && !(role instanceof Follower)) {
            if (role instanceof Leader) throw new InvariantViolation("two leaders in a term", state.term(), from);
            stepDown();
        }
        if (message instanceof RequestVote request) onRequestVote(from, request);
        else role.receive(from, message);
    }

    /**
     * The vote waits for the disk, or a restarted member could vote again and elect a second leader in this term. It is
     * refused to a candidate whose log is behind, which might lack a committed entry (section 3.6.1).
     */
    private void onRequestVote(long from, RequestVote request) {
        long votedFor = state.votedFor();
        if ((votedFor != Host.NOBODY && votedFor != from) || log.last().isAheadOf(request.last())) return;
        if (votedFor != from) state.store(state.term(), from);
        stepDown();
        host.sendWhenDurable(from, new Vote(state.term()));
    }

    private void onPreVote(long from, PreVote request) {
        if (from == role.leader() && request.proposedTerm() > state.term()) {
            host.count("raft.leader_resigned");
            becomeFollower(state.turnToCampaign(), Host.NOBODY);
        }
        Verdict verdict;
        if (role.hasLiveLeader()) verdict = Verdict.HAS_LEADER;
        else if (request.proposedTerm() <= state.term()) verdict = Verdict.TERM_BEHIND;
        else if (log.last().isAheadOf(request.last())) verdict = Verdict.LOG_BEHIND;
        else verdict = Verdict.GRANTED;
        host.send(from, new PreVoteReply(request.proposedTerm(), state.term(), verdict));
        role.resumeTimer(from);
    }

    private void onLogRequest(long from, LogRequest request) {
        long previous =
                log.lastPossibleMatch(request.hint().index(), request.hint().term());
        if (previous < log.base()) host.offerCatchUp(from);
        else host.send(from, new LogReply(log.idAt(previous), log.after(previous), log.last()));
    }

    @Override
    public void learned(long slot, Value value) {
        requests.learned(value);
        boolean held = log.learned(slot);
        if (committed.lastTerm() > state.term()) adoptTerm(committed.lastTerm());
        else if (!held && role instanceof Leader) stepDown();
        else role.learned(value);
        // A learner may just have become a voter.
        if (!held && value.batches().isEmpty()) role.resumeTimer(host.self());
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
        requests.flush(role.route(), state.term(), submit);
        role.flush();
        log.compact(role.neededAfter());
        timer.wakeBy(Math.min(role.deadline(), requests.deadline()));
    }

    @Override
    public long leader() {
        if (role.leader() != Host.NOBODY) return role.leader();
        List<Long> contenders = state.contenders();
        return contenders.isEmpty() ? host.preferredLeader() : contenders.get(0);
    }

    Role role() {
        return role;
    }

    @Override
    public void becomeFollower(long electionAt, long relay) {
        become(new Follower(state, this, electionAt, relay));
    }

    @Override
    public void stepDown() {
        becomeFollower(state.randomDeadline(), Host.NOBODY);
    }

    /**
     * A later term alone does not postpone a follower's campaign. If it did, a rival that cannot win could do so for
     * ever.
     */
    @Override
    public void adoptTerm(long laterTerm) {
        state.store(laterTerm, Host.NOBODY);
        long deadline = role instanceof Follower follower ? follower.electionAt() : Host.NEVER;
        becomeFollower(Math.min(deadline, state.randomDeadline()), Host.NOBODY);
    }

    @Override
    public void becomePreCandidate(long relay) {
        become(new PreCandidate(state, this, relay));
    }

    @Override
    public void becomeCandidate(boolean transfer) {
        become(new Candidate(state, this, transfer));
    }

    @Override
    public void becomeLeader() {
        if (state.votedFor() != host.self()) {
            throw new InvariantViolation("elected in a term in which it did not stand", state.term(), state.votedFor());
        }
        become(new Leader(state, this));
    }

    private void become(Role next) {
        if (role instanceof Leader) host.count("raft.stepped_down");
        role = next;
        next.begin();
    }
}
