package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Vote;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;

/**
 * What voters say to each other. Skips are always spelled out, never inferred from what did not arrive, so messages may
 * be lost, repeated and reordered. On the wire, a tag is followed by the fields in order.
 */
sealed interface Message {
    void write(Encoder out);

    static Message read(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case Suggest.TAG -> new Suggest(Range.read(in), Value.read(in));
            case Voted.TAG -> new Voted(in.varint(), Range.read(in));
            case Skip.TAG -> new Skip(Range.read(in));
            case Chosen.TAG -> new Chosen(in.list(Range::read), in.list(Decoder::varint));
            case Prepare.TAG -> new Prepare(Ballot.read(in), Range.read(in));
            case Promise.TAG ->
                new Promise(
                        Ballot.read(in), Range.read(in), in.varint(), in.list(Vote::read), in.list(BallotRange::read));
            case Accept.TAG -> new Accept(Ballot.read(in), Range.read(in), in.list(Command::read));
            case Accepted.TAG -> new Accepted(Ballot.read(in), Range.read(in), in.varint());
            case Nack.TAG -> new Nack(BallotRange.read(in));
            case Ask.TAG -> new Ask(in.varint(), in.varint());
            case Tell.TAG -> new Tell(in.varint(), in.list(Range::read), in.list(Command::read));
            case Forward.TAG -> new Forward(in.list(Batch::read));
            case Reserved.TAG -> new Reserved(in.varint());
            case Read.TAG -> new Read(QuorumReads.Poll.read(in));
            default -> throw new MalformedException("Mencius has no message of kind " + tag);
        };
    }

    /** The owner's phase 2a at ballot zero, for the slot at which its latest skips end. */
    record Suggest(Range skipped, Value value) implements Message {
        static final int TAG = 0;

        long slot() {
            return skipped.to();
        }

        @Override
        public void write(Encoder out) {
            skipped.write(out.u8(TAG));
            value.write(out);
        }
    }

    /** A vote for a suggestion, with the voter's skips riding on it. */
    record Voted(long slot, Range skipped) implements Message {
        static final int TAG = 1;

        @Override
        public void write(Encoder out) {
            skipped.write(out.u8(TAG).varint(slot));
        }
    }

    /** The owner has not suggested in these slots and never will. */
    record Skip(Range skipped) implements Message {
        static final int TAG = 2;

        @Override
        public void write(Encoder out) {
            skipped.write(out.u8(TAG));
        }
    }

    /** Outcomes that a quorum has voted for. A slot names its command, since it can only ever have one. */
    record Chosen(List<Range> noOps, List<Long> commands) implements Message {
        static final int TAG = 3;

        @Override
        public void write(Encoder out) {
            out.u8(TAG).list(noOps, Range::write).list(commands, (slot, into) -> into.varint(slot));
        }
    }

    /** Phase 1a of a revocation. */
    record Prepare(Ballot ballot, Range range) implements Message {
        static final int TAG = 4;

        @Override
        public void write(Encoder out) {
            ballot.write(out.u8(TAG));
            range.write(out);
        }
    }

    /**
     * Phase 1b: every vote in {@code page}, which is as much of the start of the range as fits in a message.
     *
     * @param prefix slots up to here are decided, and their votes are gone
     */
    record Promise(Ballot ballot, Range page, long prefix, List<Vote> commands, List<BallotRange> noOps)
            implements Message {
        static final int TAG = 5;

        @Override
        public void write(Encoder out) {
            ballot.write(out.u8(TAG));
            page.write(out);
            out.varint(prefix).list(commands, Vote::write).list(noOps, BallotRange::write);
        }
    }

    /** Phase 2a of a revocation: these commands, in order, and no-op in the rest of the range. */
    record Accept(Ballot ballot, Range range, List<Command> commands) implements Message {
        static final int TAG = 6;

        @Override
        public void write(Encoder out) {
            ballot.write(out.u8(TAG));
            range.write(out);
            out.list(commands, Command::write);
        }
    }

    /** Phase 2b: a vote in each slot of the range that lies beyond the acceptor's prefix. */
    record Accepted(Ballot ballot, Range range, long prefix) implements Message {
        static final int TAG = 7;

        @Override
        public void write(Encoder out) {
            ballot.write(out.u8(TAG));
            range.write(out);
            out.varint(prefix);
        }
    }

    /** Refuses a Suggest, a Prepare or an Accept, by naming the promise that stands in its way. */
    record Nack(BallotRange promise) implements Message {
        static final int TAG = 8;

        @Override
        public void write(Encoder out) {
            promise.write(out.u8(TAG));
        }
    }

    /** The sender is stuck at slot {@code from}, and needs all up to {@code through} settled. */
    record Ask(long from, long through) implements Message {
        static final int TAG = 9;

        @Override
        public void write(Encoder out) {
            out.u8(TAG).varint(from).varint(through);
        }
    }

    /** Answers an Ask with the outcomes that the sender knows beyond its prefix. */
    record Tell(long prefix, List<Range> noOps, List<Command> commands) implements Message {
        static final int TAG = 10;

        @Override
        public void write(Encoder out) {
            out.u8(TAG).varint(prefix).list(noOps, Range::write).list(commands, Command::write);
        }
    }

    /** Asks the receiver to suggest batches for a voter that is in no state to. */
    record Forward(List<Batch> batches) implements Message {
        static final int TAG = 11;

        @Override
        public void write(Encoder out) {
            out.u8(TAG).list(batches, Batch::write);
        }
    }

    /** From a voter to itself: its reservation of the slots below this one is durable. */
    record Reserved(long below) implements Message {
        static final int TAG = 12;

        @Override
        public void write(Encoder out) {
            out.u8(TAG).varint(below);
        }
    }

    /** A step of a linearizable read. */
    record Read(QuorumReads.Poll poll) implements Message {
        static final int TAG = 13;

        @Override
        public void write(Encoder out) {
            poll.write(out.u8(TAG));
        }
    }
}
