package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.epaxos.Message.About;
import io.hedgerow.internal.epaxos.Message.PreAccept;
import io.hedgerow.internal.epaxos.Message.PreAccepted;
import io.hedgerow.internal.quorum.Tally;
import java.util.concurrent.TimeUnit;

/**
 * The owner's one attempt at ballot zero. It commits on the <em>fast path</em> if a fast quorum leaves the initial
 * vector as it is. Otherwise it takes the <em>slow path</em>, and proposes all that a majority's answers cover.
 */
final class OwnerAttempt extends Attempt {
    private static final long LEAST_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final Proposal own;
    private final Tally answers;
    private RowVector merged;
    private int matches = 1;
    private long waitUntil = Host.NEVER;

    /** The instance must be stored, so that no crash can give its number to another proposal. */
    OwnerAttempt(Rows rows, Learner learner, Instance instance) {
        super(rows, learner, instance, Ballot.ZERO);
        own = instance.heldProposal();
        merged = own.initial();
        answers = rows.electorate.newTally();
        answers.add(host.self());
        noteHolder(host.self());
        for (long other : rows.electorate.others()) ask(other);
        if (rows.count() == 1) host.sendWhenDurable(host.self(), new PreAccepted(instance.id, merged));
    }

    @Override
    void ask(long voter) {
        if (!answers.contains(voter)) host.sendWhenDurable(voter, new PreAccept(instance.id, own));
    }

    @Override
    void gather(long from, About message) {
        if (!(message instanceof PreAccepted reply)) return;
        if (!answers.contains(from)) {
            answers.add(from);
            noteHolder(from);
            merged = merged.max(reply.answer());
            if (reply.answer().equals(own.initial())) matches++;
        }
        if (matches >= rows.fastQuorum()) {
            count("epaxos.fast_path");
            learner.commitFast(instance);
        } else if (answers.isQuorum() && waitUntil == Host.NEVER) {
            waitUntil = host.now() + Math.max(LEAST_WAIT_NANOS, rows.electorate.roundTripNanos());
        }
    }

    /** Up to six voters a majority is a fast quorum. With more, it is worth waiting a moment for the rest of one. */
    @Override
    long step() {
        if (waitUntil == Host.NEVER) return Host.NEVER;
        if (host.now() < waitUntil && mayStillCommitFast()) return waitUntil;
        count("epaxos.slow_path");
        propose(new Outcome(merged), true);
        return Host.NEVER;
    }

    private boolean mayStillCommitFast() {
        if (answers.size() >= rows.fastQuorum()) return false;
        int possible = matches;
        for (long other : rows.electorate.others()) {
            if (!answers.contains(other) && host.reachable(other)) possible++;
        }
        return possible >= rows.fastQuorum();
    }

    /** Cuts are left out, so that the two counts say how users' batches fare. */
    private void count(String path) {
        if (!own.batches().isEmpty()) host.count(path);
    }
}
