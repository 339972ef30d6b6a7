package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.epaxos.Message.Accept;
import io.hedgerow.internal.epaxos.Message.Accepted;
import io.hedgerow.internal.epaxos.Message.PreAccept;
import io.hedgerow.internal.epaxos.Message.PreAccepted;
import io.hedgerow.internal.epaxos.Message.Promise;
import io.hedgerow.internal.epaxos.Message.Recover;
import io.hedgerow.internal.epaxos.Message.Refused;
import io.hedgerow.internal.epaxos.Message.Validate;
import io.hedgerow.internal.epaxos.Message.Validated;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers owners and recoverers. Each answer is stored first, and leaves only when it is durable. */
record Acceptor(Host<Message> host, Instances instances, ConflictFinder conflicts, Learner learner) {
    void onPreAccept(long from, PreAccept request) {
        Instance instance = admit(from, request.id(), Ballot.ZERO, false);
        if (instance == null || instance.accepted != null) return;
        RowVector answer = instance.answer;
        if (answer == null) {
            Proposal proposal = request.proposal();
            answer = conflicts.cover(instance.id, proposal.footprint(), proposal.initial());
            instance.proposal = proposal;
            instance.answer = answer;
            instances.store(instance);
        }
        host.sendWhenDurable(from, new PreAccepted(instance.id, answer));
    }

    void onAccept(long from, Accept request) {
        Instance instance = admit(from, request.id(), request.ballot(), false);
        if (instance == null) return;
        boolean lacksProposal = instance.proposal == null && !request.outcome().isNoOp();
        // A recovery must find the proposal wherever it finds a vote. The sender repeats its request with it.
        if (lacksProposal && request.proposal() == null) return;
        Acceptance vote = new Acceptance(request.ballot(), request.outcome());
        if (!vote.equals(instance.accepted)) {
            if (lacksProposal) instance.proposal = request.proposal();
            instance.promised = request.ballot();
            instance.accepted = vote;
            instances.store(instance);
        }
        host.sendWhenDurable(from, new Accepted(instance.id, request.ballot()));
    }

    void onRecover(long from, Recover request) {
        Instance instance = admit(from, request.id(), request.ballot(), request.lacksProposal());
        if (instance == null) return;
        promise(instance, request.ballot());
        Proposal held = instance.proposal;
        Proposal wanted = request.lacksProposal() ? held : null;
        host.sendWhenDurable(
                from,
                new Promise(
                        instance.id, request.ballot(), instance.accepted, instance.matched(), held != null, wanted));
    }

    /** From now on the proposal counts as a conflict here, so a later one is bound to cover it or to suspect it. */
    void onValidate(long from, Validate request) {
        Instance instance = admit(from, request.id(), request.ballot(), false);
        if (instance == null || !instance.promised.equals(request.ballot())) return;
        Proposal proposal = instance.proposal != null ? instance.proposal : request.proposal();
        if (proposal == null) return;
        if (instance.proposal == null) {
            instance.proposal = proposal;
            instances.store(instance);
        }
        boolean objects = conflicts.hasObjection(instance.id, proposal);
        List<InstanceId> suspects = conflicts.suspects(instance.id, proposal);
        host.sendWhenDurable(from, new Validated(instance.id, request.ballot(), objects, suspects));
    }

    void promise(Instance instance, Ballot ballot) {
        if (!ballot.isAbove(instance.promised)) return;
        instance.promised = ballot;
        instance.ticksOfBallot = 0;
        instances.store(instance);
    }

    /** The instance, if a request under this ballot may change it. Otherwise this tells the sender why not. */
    private @Nullable Instance admit(long from, InstanceId id, Ballot ballot, boolean lacksProposal) {
        Instance instance = learner.openOrTell(from, id, lacksProposal);
        if (instance == null || !instance.promised.isAbove(ballot)) return instance;
        host.send(from, new Refused(id, instance.promised));
        return null;
    }
}
