package io.hedgerow.internal.history;

import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** A fact about a group's history: the slots between {@code previous} and {@code slot} are empty, and it holds this. */
public record Decision(long previous, long slot, Value value) {
    public static Decision read(Decoder in) {
        return new Decision(in.varint(), in.varint(), Value.read(in));
    }

    public void write(Encoder out) {
        value.write(out.varint(previous).varint(slot));
    }

    public boolean follows(long prefix) {
        return previous <= prefix && prefix < slot;
    }
}
