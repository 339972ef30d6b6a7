package io.hedgerow.internal.group.apply;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/**
 * An operator's choice of one replica's state. It passes to each replica that has that state, or takes it.
 *
 * @param generation grows with each choice, and is 0 before the first
 * @param disputedAfter the last position before the differences that it settled
 */
public record Choice(long generation, long disputedAfter) {
    public static final Choice NONE = new Choice(0, 0);

    /** The low bits of a generation come from the chosen member, so that of two choices made at once, one prevails. */
    private static final int TIE_BREAK_BITS = 24;

    public static Choice following(long highestGeneration, long member, long disputedAfter) {
        long count = (highestGeneration >>> TIE_BREAK_BITS) + 1;
        return new Choice((count << TIE_BREAK_BITS) | (member & ((1L << TIE_BREAK_BITS) - 1)), disputedAfter);
    }

    public static Choice read(Decoder in) {
        return new Choice(in.varint(), in.varint());
    }

    public void write(Encoder out) {
        out.varint(generation).varint(disputedAfter);
    }
}
