package io.hedgerow.sim.toy;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;

/**
 * The smallest useful protocol, and a model for writing another. The first voter puts every batch in a slot, and a slot
 * is decided once a quorum has stored it. Nobody takes over, so writes wait while that voter is down.
 */
final class FixedSequencer implements Algorithm<FixedSequencer.Message, FixedSequencer.State> {
    sealed interface Message {}

    enum Kind {
        /** Gives the sequencer the value's batches, and asks it to fill every slot up to this one. */
        SUBMIT,
        STORE,
        STORED,
        DECIDED
    }

    record Step(Kind kind, long slot, Value value) implements Message {}

    record Read(QuorumReads.Poll poll) implements Message {}

    /** The log changes nothing in this protocol, so its replicated state is only the voters. */
    record State(Voters voters) implements Agreed {
        @Override
        public void fold(long slot, Value value) {}

        @Override
        public void write(Encoder out) {
            voters.write(out);
        }
    }

    @Override
    public State begin(Voters voters, long firstSlot) {
        return new State(voters);
    }

    @Override
    public State readAgreed(Decoder in) {
        return new State(Voters.read(in));
    }

    @Override
    public Core<Message> start(State agreed, Host<Message> host) {
        return new FixedSequencerCore(agreed.voters(), host);
    }

    @Override
    public void write(Message message, Encoder out) {
        out.bool(message instanceof Read);
        if (message instanceof Read read) read.poll().write(out);
        if (message instanceof Step step)
            step.value().write(out.u8(step.kind().ordinal()).varint(step.slot()));
    }

    @Override
    public Message read(Decoder in) {
        if (in.bool()) return new Read(QuorumReads.Poll.read(in));
        return new Step(in.choice(List.of(Kind.values())), in.varint(), Value.read(in));
    }
}
