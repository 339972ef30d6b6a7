package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.epaxos.Message.About;
import io.hedgerow.internal.epaxos.Message.Promise;
import io.hedgerow.internal.epaxos.Message.Recover;
import io.hedgerow.internal.epaxos.Message.Validate;
import io.hedgerow.internal.epaxos.Message.Validated;
import io.hedgerow.internal.quorum.Tally;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finishes an instance in place of its owner. If nobody has accepted anything there, the owner may still have committed
 * on the fast path, unknown to all the others. So a recovery must choose between the proposal with its initial vector,
 * which could break the invariant, and a no-op, which could erase a commit. It chooses the no-op only on proof that
 * there was no fast commit, and the proposal only once it has <em>validated</em> it against all its conflicts.
 */
final class Recovery extends Attempt {
    private enum Phase {
        PROMISES,
        VALIDATION,
        SUSPECTS
    }

    private final Instances instances;
    private final ConflictFinder conflicts;
    private final long owner;

    /** The first majority to promise. It does not grow afterwards. */
    private final Tally quorum;

    private final Tally validators;
    private final Set<InstanceId> suspects = new TreeSet<>();
    private Phase phase = Phase.PROMISES;
    private @Nullable Acceptance highest;
    private int matches;

    /** This voter must have stored its promise, so that it cannot use the ballot again after a crash. */
    Recovery(Rows rows, Learner learner, ConflictFinder conflicts, Instance instance) {
        super(rows, learner, instance, instance.promised);
        this.conflicts = conflicts;
        instances = conflicts.instances();
        owner = rows.ownerOf(instance.id.row());
        quorum = rows.electorate.newTally();
        validators = rows.electorate.newTally();
        for (long voter : rows.owners()) ask(voter);
    }

    @Override
    void ask(long voter) {
        if (!quorum.contains(voter)) {
            boolean useful = phase == Phase.PROMISES || voter == owner;
            if (useful) host.sendWhenDurable(voter, new Recover(instance.id, ballot, proposal == null));
        } else if (phase == Phase.VALIDATION && !validators.contains(voter)) {
            host.send(voter, new Validate(instance.id, ballot, proposalFor(voter)));
        }
    }

    @Override
    void gather(long from, About answer) {
        if (answer instanceof Promise promise && promise.ballot().equals(ballot)) {
            if (phase == Phase.PROMISES) onPromise(from, promise);
            else if (from == owner) proposeNoOp("epaxos.no_op.owner_answered");
        } else if (answer instanceof Validated report && report.ballot().equals(ballot) && phase == Phase.VALIDATION) {
            onValidated(from, report);
        }
    }

    @Override
    long step() {
        if (phase != Phase.SUSPECTS) return Host.NEVER;
        suspects.removeIf(suspect -> rows.logged.contains(suspect) || instances.obtain(suspect).outcome != null);
        if (!suspects.isEmpty()) return Host.NEVER;
        Proposal validated = Objects.requireNonNull(proposal);
        if (conflicts.hasObjection(instance.id, validated)) {
            proposeNoOp("epaxos.no_op.objection");
        } else {
            host.count("epaxos.validated");
            propose(new Outcome(validated.initial()), false);
        }
        return Host.NEVER;
    }

    /** Validation needs every member of one majority, and any of them may have gone. */
    @Override
    boolean mayBeStuck() {
        return super.mayBeStuck() || (phase != Phase.PROMISES && !hasProposed());
    }

    private void onPromise(long from, Promise promise) {
        if (quorum.contains(from)) return;
        if (proposal == null) proposal = promise.proposal();
        if (promise.holdsProposal()) noteHolder(from);
        if (promise.matched()) matches++;
        Acceptance vote = promise.accepted();
        if (vote != null && (highest == null || vote.ballot().isAbove(highest.ballot()))) highest = vote;
        if (quorum.add(from)) choose();
    }

    private void choose() {
        if (highest != null) {
            host.count("epaxos.vote_adopted");
            propose(highest.outcome(), false);
        } else if (quorum.contains(owner)) {
            proposeNoOp("epaxos.no_op.owner_answered");
        } else if (matches < leastMatchesOfFastCommit()) {
            proposeNoOp("epaxos.no_op.too_few_matches");
        } else {
            phase = Phase.VALIDATION;
            for (long voter : rows.owners()) {
                if (quorum.contains(voter)) ask(voter);
            }
        }
    }

    private void onValidated(long from, Validated report) {
        validators.add(from);
        noteHolder(from);
        suspects.addAll(report.suspects());
        if (report.objects()) {
            proposeNoOp("epaxos.no_op.objection");
        } else if (suspectsRuleOutFastCommit()) {
            proposeNoOp("epaxos.no_op.suspect");
        } else if (validators.size() == quorum.size()) {
            phase = Phase.SUSPECTS;
            if (!suspects.isEmpty()) host.count("epaxos.awaited_suspects");
        }
    }

    /**
     * With so few matches in the quorum, a fast commit needed every voter outside it. A voter that matched has no
     * suspect in its own row: the initial vector covers those that it began before, and later ones cover this instance.
     * Without this rule, two recoveries could each wait for the other's instance.
     */
    private boolean suspectsRuleOutFastCommit() {
        return matches == leastMatchesOfFastCommit()
                && suspects.stream().anyMatch(suspect -> !quorum.contains(rows.ownerOf(suspect.row())));
    }

    private int leastMatchesOfFastCommit() {
        return quorum.size() - rows.absentFromFastPath();
    }

    private void proposeNoOp(String reason) {
        host.count(reason);
        propose(Outcome.NO_OP, false);
    }
}
