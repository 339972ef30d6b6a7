package io.hedgerow.internal.mencius;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;

/** The slots of one owner from {@code from} up to, but without, {@code to}. Both ends are slots of that owner. */
record Range(long from, long to) {
    static Range read(Decoder in) {
        long from = in.varint();
        long to = from + in.varint();
        if (from < 0 || to < from) throw new MalformedException("slots " + from + " to " + to + " are not a range");
        return new Range(from, to);
    }

    void write(Encoder out) {
        out.varint(from).varint(to - from);
    }

    boolean isEmpty() {
        return from == to;
    }

    /** Whether a slot of the same owner lies in this range. */
    boolean contains(long slot) {
        return from <= slot && slot < to;
    }
}
