package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.raft.Message.Nudge;
import io.hedgerow.internal.raft.Message.RequestVote;
import io.hedgerow.internal.raft.Message.Vote;

/** Starts a new term and asks for votes in it (section 3.4). */
final class Candidate extends Campaigner {
    private final boolean transfer;

    Candidate(RaftState state, Transitions transitions, boolean transfer) {
        super(state, transitions);
        this.transfer = transfer;
    }

    @Override
    void begin() {
        host.count("raft.election");
        state.store(state.term() + 1, host.self());
        host.sendWhenDurable(host.self(), new Vote(state.term()));
        super.begin();
    }

    /**
     * The request waits for the disk too. Otherwise the others alone could elect this member, which could then crash,
     * forget the term and lead it a second time with other entries.
     */
    @Override
    void ask(long voter) {
        host.sendWhenDurable(voter, new RequestVote(state.term(), log.last(), transfer));
    }

    @Override
    void receive(long from, Message message) {
        if (message instanceof Vote) supportedBy(from);
        else if (message instanceof Nudge) askIfUndecided(from);
    }

    @Override
    void won() {
        transitions.becomeLeader();
    }

    @Override
    void timedOut() {
        host.count("raft.election_failed");
        transitions.becomePreCandidate(Host.NOBODY);
    }
}
