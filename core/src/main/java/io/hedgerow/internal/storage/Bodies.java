package io.hedgerow.internal.storage;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.shared.Budget;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Writes each batch's body to the log once, however many votes name it, and remembers where while any does. */
final class Bodies {
    private static final class Place {
        long record;
        int pins;
    }

    private final long group;
    private final Journal journal;
    private final Budget undecided;
    private final Map<BatchId, Place> places = new HashMap<>();
    private long pinnedBytes;

    Bodies(long group, Journal journal, Budget undecided) {
        this.group = group;
        this.journal = journal;
        this.undecided = undecided;
    }

    /** Reads a value that {@link #write} wrote, with its bodies, and tells where each was. */
    static Value read(Decoder in, LogStore store, BiConsumer<Batch, Long> found) throws IOException {
        byte[] note = in.bytes();
        List<Batch> batches = new ArrayList<>();
        for (int left = in.length(); left > 0; left--) {
            BatchId id = BatchId.read(in);
            long record = in.varint();
            Batch batch = new Batch(id, store.read(record));
            batches.add(batch);
            found.accept(batch, record);
        }
        return new Value(note, batches);
    }

    /**
     * Writes a value with record numbers in place of bodies, logging those that are not logged yet, and pins them.
     *
     * @return the oldest of those records, or {@link Long#MAX_VALUE}
     */
    long write(Value value, Encoder out) {
        long oldest = Long.MAX_VALUE;
        out.bytes(value.note()).varint(value.batches().size());
        for (Batch batch : value.batches()) {
            Place place = pin(batch);
            if (place.record == 0) place.record = journal.append(group, RecordKind.BODY.tag(0), batch.body());
            batch.id().write(out);
            out.varint(place.record);
            oldest = Math.min(oldest, place.record);
        }
        return oldest;
    }

    /** Pins a body that recovery found. */
    void adopt(Batch batch, long record) {
        pin(batch).record = record;
    }

    void unpin(Value value) {
        for (Batch batch : value.batches()) {
            Place place = places.get(batch.id());
            if (place == null) throw new InvariantViolation("a body is released more often than it was pinned", batch);
            if (--place.pins == 0) {
                places.remove(batch.id());
                pinnedBytes -= batch.body().length;
                undecided.release(batch.body().length);
            }
        }
    }

    /** Has the bodies below a boundary logged again when they are next written. */
    void forgetBelow(long boundary) {
        for (Place place : places.values()) {
            if (place.record < boundary) place.record = 0;
        }
    }

    long pinnedBytes() {
        return pinnedBytes;
    }

    private Place pin(Batch batch) {
        Place place = places.computeIfAbsent(batch.id(), id -> new Place());
        if (place.pins++ == 0) {
            pinnedBytes += batch.body().length;
            undecided.take(batch.body().length);
        }
        return place;
    }
}
