package io.hedgerow.internal.consensus;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** A {@link Value} without its bodies: enough to recognize it and to order it among others. */
public record ValueId(byte[] note, List<BatchId> batches) implements Comparable<ValueId> {
    public static ValueId read(Decoder in) {
        return new ValueId(in.bytes(), in.list(BatchId::read));
    }

    public void write(Encoder out) {
        out.bytes(note).list(batches, BatchId::write);
    }

    @Override
    public int compareTo(ValueId other) {
        int order = Arrays.compare(note, other.note);
        if (order == 0) order = Integer.compare(batches.size(), other.batches.size());
        for (int i = 0; order == 0 && i < batches.size(); i++)
            order = batches.get(i).compareTo(other.batches.get(i));
        return order;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ValueId id && compareTo(id) == 0;
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(note) + batches.hashCode();
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(note) + batches;
    }
}
