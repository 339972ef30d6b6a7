package io.hedgerow.internal.consensus;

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
        return other.ballot.isAbove(ballot) ? other : this;
    }
}
