package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.wire.Decoder;
import java.util.Arrays;

/** One change that a core has made to its stored state. */
final class Write {
    /** What changes, with the code by which the log's tags name it. */
    enum Kind {
        VOTE(2),
        HEADER(3),
        DROP(4),
        INSTANCE(9);

        private final long code;

        Kind(int code) {
            this.code = code;
        }
    }

    private static final int SLOT_BITS = 56;

    private final long epoch;
    final Kind kind;
    final long slot;
    final SlotState state;
    boolean durable;

    Write(long epoch, Kind kind, long slot, SlotState state) {
        this.epoch = epoch;
        this.kind = kind;
        this.slot = slot;
        this.state = state;
    }

    /** Whether this is the record that saves it. Trimming logs old votes again, so the tag alone does not tell. */
    boolean isSavedBy(long tag, byte[] payload) {
        if (tag != (kind.code << SLOT_BITS | slot)) return false;
        if (kind == Kind.DROP) return true;
        Decoder in = new Decoder(payload);
        return in.varint() == epoch && Arrays.equals(in.bytes(), state.state());
    }
}
