package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What this replica knows and does about one slot beyond its prefix. Only the register is durable. */
final class Slot {
    final long number;

    /** When it first heard of the slot, or last saw its step rise. */
    long progressAt;

    @Nullable
    Register register;

    @Nullable
    Value decided;

    /** A decision whose bodies have not all arrived. */
    @Nullable
    PackedValue announced;

    /** Once set it stays until the slot is learned: a second proposer here could use TOP for a second value. */
    @Nullable
    Proposer proposer;

    /** The value that the proposer began with. */
    @Nullable
    Value offered;

    long stepBeganAt;
    long askedAt;
    int resends;

    /** Every value seen here, so that later messages need only name it. */
    private final List<Value> seen = new ArrayList<>(1);

    Slot(long number, long now) {
        this.number = number;
        this.progressAt = now;
    }

    /** Whether this replica has nothing more to start here. */
    boolean isDriven() {
        return proposer != null || decided != null;
    }

    void remember(Value value) {
        if (!seen.contains(value)) seen.add(value);
    }

    /** The value in a parcel, unless one of its bodies is not to be found on this replica. */
    @Nullable
    Value open(PackedValue packed, BatchPool pool) {
        for (Value value : seen) {
            if (packed.names(value)) return value;
        }
        Value value = packed.open(pool::find);
        if (value != null) seen.add(value);
        return value;
    }
}
