package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.raft.Message.LogReply;
import io.hedgerow.internal.raft.Message.LogRequest;
import io.hedgerow.internal.raft.Message.Nudge;
import io.hedgerow.internal.raft.Message.PreVote;
import io.hedgerow.internal.raft.Message.PreVoteReply;
import io.hedgerow.internal.raft.Message.Verdict;

/**
 * Finds out whether it could win before it disturbs anyone's term (section 9.6). The refusals also show it two ways
 * around broken links, neither of which is in the paper:
 *
 * <ul>
 *   <li>If a voter has a leader that this member cannot hear, requests go through that voter.
 *   <li>If voters refuse for their better logs and yet elect nobody, they may be unable to reach each other. This member
 *       then copies the better log, so that it can win. That loses no committed entry, for the very reason that makes it
 *       safe to vote for such a log: a more up-to-date log holds every committed entry that this one was counted for.
 * </ul>
 */
final class PreCandidate extends Campaigner {
    private long relay;
    private boolean leaderExists;
    private long copyLogAt;

    PreCandidate(RaftState state, Transitions transitions, long relay) {
        super(state, transitions);
        this.relay = relay;
        copyLogAt = host.now() + state.timeout() / 2;
    }

    @Override
    void begin() {
        host.count("raft.pre_vote");
        super.begin();
        supportedBy(host.self());
    }

    @Override
    void ask(long voter) {
        host.send(voter, new PreVote(state.term() + 1, log.last()));
    }

    @Override
    void receive(long from, Message message) {
        if (message instanceof PreVoteReply reply) onReply(from, reply);
        else if (message instanceof LogReply reply) copyLog(from, reply);
        else if (message instanceof Nudge) askIfUndecided(from);
    }

    private void onReply(long from, PreVoteReply reply) {
        if (reply.proposedTerm() != state.term() + 1) return;
        if (reply.currentTerm() > state.term()) {
            transitions.adoptTerm(reply.currentTerm());
            transitions.becomePreCandidate(relay);
        } else if (reply.verdict() == Verdict.GRANTED) {
            supportedBy(from);
        } else if (reply.verdict() == Verdict.HAS_LEADER) {
            if (!leaderExists) relay = from;
            leaderExists = true;
        } else if (reply.verdict() == Verdict.LOG_BEHIND && host.now() >= copyLogAt && state.isQuorumReachable()) {
            copyLogAt = host.now() + state.timeout() / 2;
            host.send(from, new LogRequest(log.last()));
        }
    }

    private void copyLog(long from, LogReply reply) {
        // The comparison is made now: since the request, this member may have been counted for newer entries.
        if (!reply.last().isAheadOf(log.last()) || reply.last().term() > state.term()) return;
        EntryId previous = reply.previous();
        if (log.merge(previous, reply.entries())) {
            host.count("raft.log_copied");
            long verified = previous.index() + reply.entries().size();
            if (verified == reply.last().index()) askAll();
            else if (verified >= log.base()) host.send(from, new LogRequest(log.idAt(verified)));
        } else if (previous.index() > log.commit()) {
            host.send(from, new LogRequest(log.hintBefore(previous)));
        }
    }

    @Override
    void won() {
        transitions.becomeCandidate(false);
    }

    @Override
    void timedOut() {
        boolean futile = leaderExists || !state.isQuorumReachable();
        long nextRelay = leaderExists ? relay : Host.NOBODY;
        if (futile && state.requests.isEmpty()) transitions.becomeFollower(Host.NEVER, nextRelay);
        else transitions.becomePreCandidate(nextRelay);
    }

    @Override
    long route() {
        return relay;
    }
}
