package io.hedgerow.internal.identity;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;

/**
 * How far a member's directory had got at some moment.
 *
 * @param run one start of the member: the count of its starts in the high half, and a random number in the low half
 * @param durable the number of the last record of its log that was synced
 */
public record Mark(long run, long durable) {
    static final Mark NONE = new Mark(0, 0);

    public static Mark read(Decoder in) {
        long run = in.i64();
        if (run < 0) throw new MalformedException("a member cannot have started that often");
        return new Mark(run, in.varint());
    }

    public void write(Encoder out) {
        out.i64(run).varint(durable);
    }

    long starts() {
        return run >>> Integer.SIZE;
    }
}
