package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.ValueId;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A value as it travels: its name, and the bodies that the receiver is not expected to hold.
 *
 * @param enclosed some of the value's batches, in the value's order
 */
record PackedValue(ValueId id, List<Batch> enclosed) {
    static PackedValue nameOnly(ValueId id) {
        return new PackedValue(id, List.of());
    }

    /** The whole value, unless a body is neither enclosed nor at hand. */
    @Nullable
    Value open(Function<BatchId, @Nullable Batch> atHand) {
        if (enclosed.size() == id.batches().size()) return new Value(id.note(), enclosed);
        List<Batch> batches = new ArrayList<>(id.batches().size());
        int next = 0;
        for (BatchId wanted : id.batches()) {
            Batch batch = encloses(next, wanted) ? enclosed.get(next++) : atHand.apply(wanted);
            if (batch == null) return null;
            batches.add(batch);
        }
        return new Value(id.note(), batches);
    }

    boolean names(Value value) {
        List<Batch> batches = value.batches();
        if (batches.size() != id.batches().size() || !Arrays.equals(value.note(), id.note())) return false;
        for (int i = 0; i < batches.size(); i++) {
            if (!batches.get(i).id().equals(id.batches().get(i))) return false;
        }
        return true;
    }

    void write(Encoder out) {
        id.write(out);
        int next = 0;
        for (BatchId batch : id.batches()) {
            boolean present = encloses(next, batch);
            out.bool(present);
            if (present) out.bytes(enclosed.get(next++).body());
        }
    }

    static PackedValue read(Decoder in) {
        ValueId id = ValueId.read(in);
        LeaderChange.in(id.note()); // A malformed note is refused here, before it can be decided.
        List<Batch> enclosed = new ArrayList<>(id.batches().size());
        for (BatchId batch : id.batches()) {
            if (in.bool()) enclosed.add(new Batch(batch, in.bytes()));
        }
        return new PackedValue(id, enclosed);
    }

    private boolean encloses(int index, BatchId batch) {
        return index < enclosed.size() && enclosed.get(index).id().equals(batch);
    }
}
