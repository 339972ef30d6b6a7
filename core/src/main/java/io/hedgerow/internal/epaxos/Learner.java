package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.epaxos.Message.Ask;
import io.hedgerow.internal.epaxos.Message.Behind;
import io.hedgerow.internal.epaxos.Message.Commit;
import io.hedgerow.internal.epaxos.Message.OutOfReach;
import io.hedgerow.internal.invariant.InvariantViolation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes in outcomes, and passes them on to the voters that ask. */
final class Learner {
    private final Rows rows;
    private final Host<Message> host;
    private final Instances instances;
    private final Consumer<Instance> onCommitted;

    Learner(Rows rows, Instances instances, Consumer<Instance> onCommitted) {
        this.rows = rows;
        this.host = rows.host;
        this.instances = instances;
        this.onCommitted = onCommitted;
        // An earlier core of this process may have stored these a moment ago.
        for (Instance own : instances.above(rows.own(), 0)) {
            if (own.committedFast) tell(host.self(), own, false);
        }
    }

    /** Tells everybody of an outcome that a majority has accepted. */
    void announce(Instance instance, Outcome outcome, @Nullable Proposal proposal) {
        rows.electorate.sendToOthers(new Commit(instance.id, outcome, null));
        instance.askers = 0;
        onCommit(host.self(), new Commit(instance.id, outcome, proposal));
    }

    /**
     * Commits an instance of this voter's with its initial vector. Nobody, this voter included, may act on that before
     * it is durable: a recovery takes the owner's word that there was no fast commit, and then chooses a no-op.
     */
    void commitFast(Instance instance) {
        instance.committedFast = true;
        instance.askers = 0;
        instances.store(instance);
        for (long voter : rows.owners()) tell(voter, instance, false);
    }

    void onCommit(long from, Commit commit) {
        if (rows.logged.contains(commit.id())) return;
        Instance instance = instances.obtain(commit.id());
        if (instance.isSettled() && !outcomeOf(instance).equals(commit.outcome())) {
            throw new InvariantViolation("an instance has two outcomes", instance.id, outcomeOf(instance), commit);
        }
        if (instance.outcome != null) return;
        if (instance.proposal == null) instance.proposal = commit.proposal();
        if (instance.proposal == null && !commit.outcome().isNoOp()) {
            host.count("epaxos.proposal_missing");
            host.send(from, new Ask(List.of(), List.of(instance.id)));
            return;
        }
        instances.commit(instance, commit.outcome());
        onCommitted.accept(instance);
        for (long askers = instance.askers; askers != 0; askers &= askers - 1) {
            tell(rows.ownerOf(Long.numberOfTrailingZeros(askers)), instance, false);
        }
    }

    /** Tells what is known now, and the rest when it becomes known. This voter needs those from now on too. */
    void onAsk(long from, Ask ask) {
        boolean behind = false;
        long waitingRows = 0;
        long room = Value.FULL_BYTES;
        List<InstanceId> ids = new ArrayList<>(ask.held());
        ids.addAll(ask.lacking());
        for (int index = 0; index < ids.size(); index++) {
            InstanceId id = ids.get(index);
            Instance instance = rows.logged.contains(id) ? null : instances.obtain(id);
            if (instance == null) {
                behind = true;
            } else if (!instance.isSettled()) {
                instance.askers |= rows.bitOf(from);
                waitingRows |= 1L << id.row();
            } else if (index < ask.held().size()) {
                tell(from, instance, false);
            } else if (room > 0) { // the asker comes back for the rest
                if (instance.proposal != null) room -= instance.proposal.sizeBytes();
                tell(from, instance, true);
            }
        }
        if (behind) tellBehind(from);
        for (int row = 0; row < rows.count(); row++) {
            boolean waits = (waitingRows >>> row & 1) != 0;
            if (waits && !host.reachable(rows.ownerOf(row))) host.send(from, new OutOfReach(row));
        }
    }

    /**
     * The instance that a request is about, if it is open. Otherwise this answers the request. A logged instance's
     * votes are gone, so to vote there as if it were new could give it a second outcome.
     */
    @Nullable
    Instance openOrTell(long from, InstanceId id, boolean lacksProposal) {
        if (rows.logged.contains(id)) {
            tellBehind(from);
            return null;
        }
        Instance instance = instances.obtain(id);
        if (!instance.isSettled()) return instance;
        tell(from, instance, lacksProposal);
        return null;
    }

    private void tell(long voter, Instance instance, boolean withProposal) {
        Outcome outcome = outcomeOf(instance);
        Commit commit = new Commit(instance.id, outcome, withProposal && !outcome.isNoOp() ? instance.proposal : null);
        if (instance.outcome == null) host.sendWhenDurable(voter, commit);
        else host.send(voter, commit);
    }

    private void tellBehind(long voter) {
        if (voter == host.self()) return;
        host.offerCatchUp(voter);
        host.send(voter, new Behind(rows.logged.vector()));
    }

    private static Outcome outcomeOf(Instance settled) {
        return settled.outcome != null ? settled.outcome : settled.fastOutcome();
    }
}
