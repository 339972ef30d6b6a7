package io.hedgerow.internal.rabia;

import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import org.jspecify.annotations.Nullable;

/**
 * What voters say to each other. On the wire, a tag is followed by the fields in order.
 *
 * <p>The paper's 1 is written as the name of the batch that it stands for, and its 0 as no name. With a bare 1, the
 * survivors of a crash could decide a slot and never find out which batch they had decided.
 */
sealed interface Message {
    void write(Encoder out);

    static Message read(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case Offer.TAG -> new Offer(in.varint(), StampedBatch.read(in));
            case Proposal.TAG -> new Proposal(in.varint(), StampedBatch.read(in));
            case State.TAG -> new State(in.varint(), readPhase(in), readName(in));
            case Vote.TAG -> Vote.read(in);
            case Decided.TAG -> new Decided(in.varint(), readName(in));
            case Fetch.TAG -> new Fetch(in.varint(), BatchId.read(in));
            case Read.TAG -> new Read(QuorumReads.Poll.read(in));
            default -> throw new MalformedException("Rabia has no message of kind " + tag);
        };
    }

    private static int readPhase(Decoder in) {
        long phase = in.varint();
        if (phase < 1 || phase >= Integer.MAX_VALUE / 2) throw new MalformedException("Rabia has no phase " + phase);
        return (int) phase;
    }

    private static @Nullable BatchId readName(Decoder in) {
        return in.bool() ? BatchId.read(in) : null;
    }

    private static void writeName(@Nullable BatchId name, Encoder out) {
        out.bool(name != null);
        if (name != null) name.write(out);
    }

    /** A voter's one message in a round of a slot. It is stored and synced before anybody counts it. */
    sealed interface Step extends Message {
        long slot();

        /** 0 for the proposals, and then two rounds for each phase. */
        int round();

        /** The batch that it speaks of, if any. */
        @Nullable
        BatchId name();
    }

    /**
     * Asks a voter to queue a batch.
     *
     * @param prefix the sender's, which shows whether it could know that the batch has been decided
     */
    record Offer(long prefix, StampedBatch offered) implements Message {
        static final int TAG = 0;

        @Override
        public void write(Encoder out) {
            offered.write(out.u8(TAG).varint(prefix));
        }
    }

    /** The head of the sender's queue. */
    record Proposal(long slot, StampedBatch head) implements Step {
        static final int TAG = 1;

        @Override
        public int round() {
            return 0;
        }

        @Override
        public BatchId name() {
            return head.id();
        }

        @Override
        public void write(Encoder out) {
            head.write(out.u8(TAG).varint(slot));
        }
    }

    /** The first round of a phase: the sender is for the named batch, or else for a null slot. */
    record State(long slot, int phase, @Nullable BatchId name) implements Step {
        static final int TAG = 2;

        @Override
        public int round() {
            return 2 * phase - 1;
        }

        @Override
        public void write(Encoder out) {
            writeName(name, out.u8(TAG).varint(slot).varint(phase));
        }
    }

    /**
     * The second round of a phase.
     *
     * @param definite whether a quorum had this one state. If not, the vote is the paper's "?", and the name is there
     *     in case the coin shows 1
     */
    record Vote(long slot, int phase, @Nullable BatchId name, boolean definite) implements Step {
        static final int TAG = 3;

        static Vote read(Decoder in) {
            Vote vote = new Vote(in.varint(), readPhase(in), readName(in), in.bool());
            if (!vote.definite && vote.name == null) throw new MalformedException("an unsure vote names no batch");
            return vote;
        }

        @Override
        public int round() {
            return 2 * phase;
        }

        @Override
        public void write(Encoder out) {
            writeName(name, out.u8(TAG).varint(slot).varint(phase));
            out.bool(definite);
        }
    }

    /** The slot has the named batch, or else is null. */
    record Decided(long slot, @Nullable BatchId name) implements Message {
        static final int TAG = 4;

        @Override
        public void write(Encoder out) {
            writeName(name, out.u8(TAG).varint(slot));
        }
    }

    /** Asks for an {@link Offer} with a batch's body, for a sender that is at this slot. */
    record Fetch(long slot, BatchId name) implements Message {
        static final int TAG = 5;

        @Override
        public void write(Encoder out) {
            name.write(out.u8(TAG).varint(slot));
        }
    }

    /** A step of a linearizable read. */
    record Read(QuorumReads.Poll poll) implements Message {
        static final int TAG = 6;

        @Override
        public void write(Encoder out) {
            poll.write(out.u8(TAG));
        }
    }
}
