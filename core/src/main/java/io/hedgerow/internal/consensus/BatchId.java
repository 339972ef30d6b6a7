package io.hedgerow.internal.consensus;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/**
 * Names one batch for ever: equal ids mean equal bodies.
 *
 * @param origin the storage id of the member that took the commands
 * @param incarnation greater each time that member opens the group
 * @param sequence counts from 1 in each incarnation, or down from -1 for the runtime's own control commands
 */
public record BatchId(long origin, long incarnation, long sequence) implements Comparable<BatchId> {
    public static BatchId read(Decoder in) {
        return new BatchId(in.i64(), in.varint(), in.varint());
    }

    public void write(Encoder out) {
        out.i64(origin).varint(incarnation).varint(sequence);
    }

    @Override
    public int compareTo(BatchId other) {
        if (origin != other.origin) return Long.compare(origin, other.origin);
        if (incarnation != other.incarnation) return Long.compare(incarnation, other.incarnation);
        return Long.compare(sequence, other.sequence);
    }
}
