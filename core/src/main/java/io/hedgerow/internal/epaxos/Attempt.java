package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.epaxos.Message.About;
import io.hedgerow.internal.epaxos.Message.Accept;
import io.hedgerow.internal.epaxos.Message.Accepted;
import io.hedgerow.internal.epaxos.Message.Refused;
import io.hedgerow.internal.quorum.Tally;
import org.jspecify.annotations.Nullable;

/**
 * This voter's attempt to commit one instance under one ballot. A subclass finds an outcome that is safe to propose,
 * and this gets a majority to accept it, as in the second phase of Paxos.
 */
abstract class Attempt {
    final Rows rows;
    final Host<Message> host;
    final Learner learner;
    final Instance instance;
    final Ballot ballot;

    /** A recoverer may have it from a promise before it holds it as a voter. */
    @Nullable
    Proposal proposal;

    private final Tally accepts;
    private @Nullable Outcome proposed;
    private long holders;
    private boolean refused;

    Attempt(Rows rows, Learner learner, Instance instance, Ballot ballot) {
        this.rows = rows;
        this.host = rows.host;
        this.learner = learner;
        this.instance = instance;
        this.ballot = ballot;
        proposal = instance.proposal;
        accepts = rows.electorate.newTally();
    }

    /** Takes an answer that comes before anything has been proposed. */
    abstract void gather(long from, About answer);

    /** Sends a voter the request that it has yet to answer, before anything has been proposed. */
    abstract void ask(long voter);

    /** Acts on what has changed apart from answers, and returns when to be called again at the latest. */
    abstract long step();

    /** Whether only a new ballot may get any further. Otherwise it is enough to repeat the requests. */
    boolean mayBeStuck() {
        return refused;
    }

    /** An owner that has promised a higher ballot must not commit fast: it has told a recoverer that it did not. */
    final boolean isOver() {
        return instance.isSettled() || instance.promised.isAbove(ballot) || rows.logged.contains(instance.id);
    }

    final boolean hasProposed() {
        return proposed != null;
    }

    final void receive(long from, About answer) {
        if (answer instanceof Refused refusal) {
            refused |= refusal.promised().isAbove(ballot);
            instance.rivalRound =
                    Math.max(instance.rivalRound, refusal.promised().round());
        } else if (proposed == null) {
            gather(from, answer);
        } else if (answer instanceof Accepted vote && vote.ballot().equals(ballot) && accepts.add(from)) {
            learner.announce(instance, proposed, proposal);
        }
    }

    final void repeatTo(long voter) {
        if (proposed == null) ask(voter);
        else if (!accepts.contains(voter)) requestVote(voter, proposed, proposalFor(voter));
    }

    /** {@code spread} says that the proposal has been sent to all before, so that it need not go again. */
    final void propose(Outcome outcome, boolean spread) {
        proposed = outcome;
        for (long voter : rows.owners()) requestVote(voter, outcome, spread ? null : proposalFor(voter));
    }

    final void noteHolder(long voter) {
        holders |= rows.bitOf(voter);
    }

    final @Nullable Proposal proposalFor(long voter) {
        return (holders & rows.bitOf(voter)) != 0 ? null : proposal;
    }

    private void requestVote(long voter, Outcome outcome, @Nullable Proposal attached) {
        host.send(voter, new Accept(instance.id, ballot, outcome, outcome.isNoOp() ? null : attached));
    }
}
