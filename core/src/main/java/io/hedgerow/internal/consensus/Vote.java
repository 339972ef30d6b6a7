package io.hedgerow.internal.consensus;

import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** An acceptor's latest vote in one slot, as it reports it to a proposer. */
public record Vote(long slot, Ballot ballot, Value value) {
    /** Reads back what {@link Ballot#vote} stored. */
    public static Vote of(long slot, SlotState stored) {
        return new Vote(slot, Ballot.of(stored), stored.values().get(0));
    }

    public static Vote read(Decoder in) {
        return new Vote(in.varint(), Ballot.read(in), Value.read(in));
    }

    public void write(Encoder out) {
        out.varint(slot);
        ballot.write(out);
        value.write(out);
    }

    /** Of two votes in one slot, the one with the higher ballot. */
    public Vote later(Vote other) {
        if (ballot.equals(other.ballot)) requireSameValue(other.value);
        return other.ballot.isAbove(ballot) ? other : this;
    }

    /**
     * Halts unless a second proposal for this slot has the value voted for. Votes and announcements name a proposal
     * without repeating its value, so if one name had two values, replicas could decide either.
     */
    public void requireSameValue(Value proposed) {
        if (!value.equals(proposed)) {
            throw new InvariantViolation("two values under one proposal", slot, ballot, value, proposed);
        }
    }
}
