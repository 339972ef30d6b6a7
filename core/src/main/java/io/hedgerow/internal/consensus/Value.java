package io.hedgerow.internal.consensus;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What one slot decides. Immutable, and equal to another with the same note and batch ids.
 *
 * @param note the core's own part, such as a Raft term or a change of leader, which {@link Agreed} folds; often empty
 */
public record Value(byte[] note, List<Batch> batches) {
    public static final byte[] NO_NOTE = new byte[0];
    public static final Value EMPTY = new Value(NO_NOTE, List.of());

    /** A core stops adding batches to a value, or values to a message, once it holds this many bytes. */
    public static final int FULL_BYTES = 1 << 20;

    public static Value read(Decoder in) {
        return new Value(in.bytes(), in.list(Batch::read));
    }

    public void write(Encoder out) {
        out.bytes(note).list(batches, Batch::write);
    }

    public ValueId id() {
        List<BatchId> ids = new ArrayList<>(batches.size());
        for (Batch batch : batches) ids.add(batch.id());
        return new ValueId(note, ids);
    }

    public boolean isEmpty() {
        return note.length == 0 && batches.isEmpty();
    }

    /** Roughly the memory that it takes. */
    public long sizeBytes() {
        long size = 64L + note.length;
        for (Batch batch : batches) size += 64L + batch.body().length;
        return size;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Value value && Arrays.equals(note, value.note) && batches.equals(value.batches);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(note) + batches.hashCode();
    }

    @Override
    public String toString() {
        return id().toString();
    }
}
