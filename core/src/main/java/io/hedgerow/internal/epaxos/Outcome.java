package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** How an instance may end: as its proposal with this vector or, if the vector has no rows, as a no-op. */
record Outcome(RowVector vector) {
    static final Outcome NO_OP = new Outcome(RowVector.of());

    static Outcome read(Decoder in) {
        return new Outcome(RowVector.read(in));
    }

    void write(Encoder out) {
        vector.write(out);
    }

    boolean isNoOp() {
        return vector.rows() == 0;
    }

    boolean fits(int rows) {
        return isNoOp() || vector.rows() == rows;
    }
}
