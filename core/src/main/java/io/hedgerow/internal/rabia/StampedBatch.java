package io.hedgerow.internal.rabia;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * A batch and its place in the voters' queues.
 *
 * @param stamp the prefix of the voter that first offered it. The paper uses the time of day, which a core lacks
 * @param batch null in a message that only names it
 */
record StampedBatch(long stamp, BatchId id, @Nullable Batch batch) implements Comparable<StampedBatch> {
    private static final int SMALL_BYTES = 4 << 10;

    StampedBatch(long stamp, Batch batch) {
        this(stamp, batch.id(), batch);
    }

    static StampedBatch read(Decoder in) {
        long stamp = in.varint();
        BatchId id = BatchId.read(in);
        return new StampedBatch(stamp, id, in.bool() ? new Batch(id, in.bytes()) : null);
    }

    void write(Encoder out) {
        id.write(out.varint(stamp));
        out.bool(batch != null);
        if (batch != null) out.bytes(batch.body());
    }

    StampedBatch nameOnly() {
        return new StampedBatch(stamp, id, null);
    }

    /** The form for voters that probably have the body already: it goes along only if that costs little. */
    StampedBatch brief() {
        return bodyBytes() < SMALL_BYTES ? this : nameOnly();
    }

    int bodyBytes() {
        return batch == null ? 0 : batch.body().length;
    }

    @Override
    public int compareTo(StampedBatch other) {
        return stamp != other.stamp ? Long.compare(stamp, other.stamp) : id.compareTo(other.id);
    }
}
