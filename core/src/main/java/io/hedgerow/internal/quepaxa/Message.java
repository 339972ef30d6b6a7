package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What replicas say to each other. On the wire each starts with its tag. */
sealed interface Message {
    void write(Encoder out);

    static Message read(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case Record.TAG -> new Record(in.varint(), step(in), in.varint(), in.i64(), PackedValue.read(in));
            case Recorded.TAG ->
                new Recorded(in.varint(), step(in), in.varint(), step(in), in.i64(), in.bool() ? Value.read(in) : null);
            case Need.TAG -> new Need(in.varint(), step(in));
            case Decided.TAG -> new Decided(in.varint(), PackedValue.read(in));
            case Forward.TAG -> new Forward(in.varint(), in.varint(), in.bool(), in.list(Batch::read));
            case Spread.TAG -> new Spread(in.list(Batch::read));
            case Plea.TAG -> new Plea(in.varint(), in.bool(), in.list(Batch::read));
            case Invite.TAG -> new Invite(in.varint(), in.choice(LeaderChange.REASONS));
            case Volunteer.TAG -> new Volunteer(in.varint(), in.choice(LeaderChange.REASONS), in.varint(), in.varint());
            case Read.TAG -> new Read(QuorumReads.Poll.read(in));
            case Echo.TAG -> new Echo(in.varint());
            default -> throw new MalformedException("QuePaxa has no message with tag " + tag);
        };
    }

    private static long step(Decoder in) {
        long step = in.varint();
        if (step < Register.FIRST_STEP) throw new MalformedException("step " + step + " is before the first");
        return step;
    }

    /** A proposer's request to a recorder. */
    @SuppressWarnings({"JavaLangClash", "AvoidCommonTypeNames"}) // The paper's name for it.
    record Record(long slot, long step, long incarnation, long priority, PackedValue value) implements Message {
        static final int TAG = 0;

        /** Whether this is the leader's try at the fast path. */
        boolean isLeadersFirst() {
            return priority == Proposal.TOP && step == Register.FIRST_STEP;
        }

        @Override
        public void write(Encoder out) {
            value.write(
                    out.u8(TAG).varint(slot).varint(step).varint(incarnation).i64(priority));
        }
    }

    /**
     * A recorder's reply, which echoes the slot, step and incarnation of the request.
     *
     * @param priority that of {@link Register#answerTo}, or {@link #NO_PROPOSAL}
     * @param value that proposal's value, unless it is the one in the request
     */
    record Recorded(
            long slot,
            long asked,
            long incarnation,
            long step,
            long priority,
            @Nullable Value value) implements Message {
        static final int TAG = 1;
        static final long NO_PROPOSAL = 0;

        @Nullable
        Proposal answer(Value requested) {
            return priority == NO_PROPOSAL ? null : new Proposal(priority, value == null ? requested : value);
        }

        @Override
        public void write(Encoder out) {
            out.u8(TAG).varint(slot).varint(asked).varint(incarnation).varint(step);
            out.i64(priority).bool(value != null);
            if (value != null) value.write(out);
        }
    }

    /** The recorder lacks a body that the request only named, and has recorded nothing. */
    record Need(long slot, long asked) implements Message {
        static final int TAG = 2;

        @Override
        public void write(Encoder out) {
            out.u8(TAG).varint(slot).varint(asked);
        }
    }

    record Decided(long slot, PackedValue value) implements Message {
        static final int TAG = 3;

        @Override
        public void write(Encoder out) {
            value.write(out.u8(TAG).varint(slot));
        }
    }

    /**
     * Work for the leader of a term.
     *
     * @param latency how many nanoseconds the sender's last batch took under this leader, or 0
     * @param spread whether the other replicas were sent the large batches too
     */
    record Forward(long term, long latency, boolean spread, List<Batch> batches) implements Message {
        static final int TAG = 4;

        @Override
        public void write(Encoder out) {
            out.u8(TAG).varint(term).varint(latency).bool(spread).list(batches, Batch::write);
        }
    }

    /** Bodies that the leader is about to propose by name. */
    record Spread(List<Batch> batches) implements Message {
        static final int TAG = 5;

        @Override
        public void write(Encoder out) {
            out.u8(TAG).list(batches, Batch::write);
        }
    }

    /**
     * The leader of a term is failing the sender, who asks everybody to get its batches decided.
     *
     * @param stranded whether the sender has no way to a leader at all, rather than a slow one
     */
    record Plea(long term, boolean stranded, List<Batch> batches) implements Message {
        static final int TAG = 6;

        @Override
        public void write(Encoder out) {
            out.u8(TAG).varint(term).bool(stranded).list(batches, Batch::write);
        }
    }

    /** Asks the receiver to volunteer. */
    record Invite(long term, LeaderChange.Reason reason) implements Message {
        static final int TAG = 7;

        @Override
        public void write(Encoder out) {
            out.u8(TAG).varint(term).u8(LeaderChange.REASONS.indexOf(reason));
        }
    }

    /**
     * Offers to succeed the leader of a term.
     *
     * @param reach how many voters the sender is connected to, itself included
     */
    record Volunteer(long term, LeaderChange.Reason reason, long incarnation, long reach) implements Message {
        static final int TAG = 8;

        @Override
        public void write(Encoder out) {
            out.u8(TAG).varint(term).u8(LeaderChange.REASONS.indexOf(reason));
            out.varint(incarnation).varint(reach);
        }
    }

    /** The sender durably holds the leader's proposal as the first of this slot. See {@link Echoes}. */
    record Echo(long slot) implements Message {
        static final int TAG = 10;

        @Override
        public void write(Encoder out) {
            out.u8(TAG).varint(slot);
        }
    }

    /** A linearizable read polls a quorum. The leader has no shortcut, since the others can decide without it. */
    record Read(QuorumReads.Poll poll) implements Message {
        static final int TAG = 9;

        @Override
        public void write(Encoder out) {
            poll.write(out.u8(TAG));
        }
    }
}
