package io.hedgerow.internal.paxos;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Vote;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;

/** What voters say to each other. On the wire, a tag is followed by the fields in order. */
sealed interface Message {
    void write(Encoder out);

    static Message read(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case Prepare.TAG -> new Prepare(Ballot.read(in), in.varint(), in.bool());
            case Promise.TAG -> new Promise(Ballot.read(in), in.varint(), in.varint(), in.list(Vote::read), in.bool());
            case Accept.TAG -> new Accept(Ballot.read(in), in.varint(), Value.read(in), in.varint());
            case Accepted.TAG -> new Accepted(Ballot.read(in), in.varint());
            case Nack.TAG -> new Nack(Ballot.read(in), Ballot.read(in), Ballot.read(in), in.bool());
            case Chosen.TAG -> new Chosen(Ballot.read(in), in.varint());
            case Forward.TAG -> new Forward(Ballot.read(in), in.list(Batch::read), in.varint());
            case TakeOver.TAG -> new TakeOver();
            case Read.TAG -> new Read(QuorumReads.Poll.read(in));
            default -> throw new MalformedException("Multi-Paxos has no message of kind " + tag);
        };
    }

    /**
     * Phase 1a, for every slot at once.
     *
     * @param from the first slot whose vote the proposer wants to hear
     * @param invited whether leadership is being transferred, so that loyalty to the present leader does not count
     */
    record Prepare(Ballot ballot, long from, boolean invited) implements Message {
        static final int TAG = 0;

        @Override
        public void write(Encoder out) {
            ballot.write(out.u8(TAG));
            out.varint(from).bool(invited);
        }
    }

    /**
     * Phase 1b: one page of the acceptor's votes, in order, starting at {@code from}.
     *
     * @param prefix slots up to here are decided, and their votes are gone
     * @param more whether there are votes after the last one here
     */
    record Promise(Ballot ballot, long from, long prefix, List<Vote> votes, boolean more) implements Message {
        static final int TAG = 1;

        @Override
        public void write(Encoder out) {
            ballot.write(out.u8(TAG));
            out.varint(from).varint(prefix).list(votes, Vote::write).bool(more);
        }
    }

    /** Phase 2a, with a {@link Chosen} riding on it. */
    record Accept(Ballot ballot, long slot, Value value, long chosenThrough) implements Message {
        static final int TAG = 2;

        @Override
        public void write(Encoder out) {
            ballot.write(out.u8(TAG));
            value.write(out.varint(slot));
            out.varint(chosenThrough);
        }
    }

    /** Phase 2b. */
    record Accepted(Ballot ballot, long slot) implements Message {
        static final int TAG = 3;

        @Override
        public void write(Encoder out) {
            ballot.write(out.u8(TAG));
            out.varint(slot);
        }
    }

    /**
     * Refuses a Prepare or an Accept.
     *
     * @param leader the highest ballot that the acceptor knows to have finished phase 1
     * @param offersRelay whether the acceptor is better placed than the proposer, and will take its batches
     */
    record Nack(Ballot refused, Ballot promised, Ballot leader, boolean offersRelay) implements Message {
        static final int TAG = 4;

        @Override
        public void write(Encoder out) {
            refused.write(out.u8(TAG));
            promised.write(out);
            leader.write(out);
            out.bool(offersRelay);
        }
    }

    /** All slots up to {@code through} are decided, and what was proposed in them under this ballot was chosen. */
    record Chosen(Ballot ballot, long through) implements Message {
        static final int TAG = 5;

        @Override
        public void write(Encoder out) {
            ballot.write(out.u8(TAG));
            out.varint(through);
        }
    }

    /**
     * Hands work to the leader, or to a voter that is nearer to it.
     *
     * @param leader the highest ballot that the sender knows to have finished phase 1
     * @param awaitedSlot a slot that the sender has waited too long for, or 0
     */
    record Forward(Ballot leader, List<Batch> batches, long awaitedSlot) implements Message {
        static final int TAG = 6;

        @Override
        public void write(Encoder out) {
            leader.write(out.u8(TAG));
            out.list(batches, Batch::write).varint(awaitedSlot);
        }
    }

    /** Invites the receiver to lead. */
    record TakeOver() implements Message {
        static final int TAG = 7;

        @Override
        public void write(Encoder out) {
            out.u8(TAG);
        }
    }

    /** A step of a linearizable read. */
    record Read(QuorumReads.Poll poll) implements Message {
        static final int TAG = 8;

        @Override
        public void write(Encoder out) {
            poll.write(out.u8(TAG));
        }
    }
}
