package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** What an owner suggested in one of its slots: the only thing but a no-op that can be chosen there. */
record Command(long slot, Value value) {
    static Command read(Decoder in) {
        return new Command(in.varint(), Value.read(in));
    }

    void write(Encoder out) {
        value.write(out.varint(slot));
    }
}
