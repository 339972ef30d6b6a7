package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What one voter knows of an instance that is not in its log. */
final class Instance {
    final InstanceId id;

    // These are stored.

    /** It stays whatever the outcome: an instance that a voter has held must go on counting as a conflict there. */
    @Nullable
    Proposal proposal;

    /** The vector with which this voter answered the owner. */
    @Nullable
    RowVector answer;

    Ballot promised = Ballot.ZERO;

    @Nullable
    Acceptance accepted;

    /** Set by the owner alone. It becomes the {@link #outcome} only once it is durable. */
    boolean committedFast;

    // These are not: a quorum's votes fix an outcome, so it can be asked for or recovered after a crash.

    @Nullable
    Outcome outcome;

    /** Whether this voter has begun it, and has had no message about it since. It may not even have left the disk. */
    boolean awaitsFirstWord;

    /** Known once the instance is ready. */
    @Nullable
    RowVector closure;

    /** The rows, as bits, whose owners have asked for the outcome. */
    long askers;

    /** The highest round that other voters are known to have promised. */
    long rivalRound;

    /** How many ticks of the watchdog have found it open, in all and since a ballot was last begun for it. */
    int ticksOpen;

    int ticksOfBallot;
    boolean askedAbout;

    Instance(InstanceId id) {
        this.id = id;
    }

    static Instance restore(long key, SlotState stored) {
        Instance instance = new Instance(InstanceId.ofKey(key));
        Decoder in = new Decoder(stored.state());
        instance.promised = Ballot.read(in);
        instance.proposal = Optionals.read(
                in, head -> Proposal.readHead(head, stored.values().get(0).batches()));
        instance.answer = Optionals.read(in, RowVector::read);
        instance.accepted = Optionals.read(in, Acceptance::read);
        instance.committedFast = in.bool();
        return instance;
    }

    SlotState toStored() {
        Encoder out = new Encoder();
        promised.write(out);
        Optionals.write(out, proposal, Proposal::writeHead);
        Optionals.write(out, answer, RowVector::write);
        Optionals.write(out, accepted, Acceptance::write);
        List<Value> values = proposal == null ? List.of() : List.of(new Value(Value.NO_NOTE, proposal.batches()));
        return new SlotState(out.bool(committedFast).toByteArray(), values);
    }

    /** Whether this voter's answer to the owner left the initial vector as it was. */
    boolean matched() {
        return proposal != null && answer != null && proposal.initial().equals(answer);
    }

    /** Whether nothing is left to decide, though a fast commit may still be on its way to the disk. */
    boolean isSettled() {
        return outcome != null || committedFast;
    }

    boolean isNoOp() {
        return outcome != null && outcome.isNoOp();
    }

    Proposal heldProposal() {
        return Objects.requireNonNull(proposal);
    }

    Outcome fastOutcome() {
        return new Outcome(heldProposal().initial());
    }

    RowVector readyClosure() {
        return Objects.requireNonNull(closure);
    }
}
