package io.hedgerow.internal.consensus;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;

/** Numbers one attempt of one member to get values chosen. Ordered by round, then by member. */
public record Ballot(long round, long member) {
    /** Below every ballot that a member makes. */
    public static final Ballot ZERO = new Ballot(0, Host.NOBODY);

    public static Ballot read(Decoder in) {
        long round = in.varint();
        return round == 0 ? ZERO : new Ballot(round, in.i64());
    }

    /** The ballot of a vote that {@link #vote} made. */
    public static Ballot of(SlotState vote) {
        return read(new Decoder(vote.state()));
    }

    public void write(Encoder out) {
        out.varint(round);
        if (round != 0) out.i64(member);
    }

    public byte[] toBytes() {
        Encoder out = new Encoder(20);
        write(out);
        return out.toByteArray();
    }

    /** The stored form of a vote for a value under this ballot. */
    public SlotState vote(Value value) {
        return new SlotState(toBytes(), List.of(value));
    }

    public boolean isAbove(Ballot other) {
        return round != other.round ? round > other.round : member > other.member;
    }
}
