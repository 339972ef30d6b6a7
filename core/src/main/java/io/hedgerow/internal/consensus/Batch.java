package io.hedgerow.internal.consensus;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** Commands that travel together. Cores never look inside the body, and nobody changes it. Equal by id. */
public record Batch(BatchId id, byte[] body) {
    public static Batch read(Decoder in) {
        return new Batch(BatchId.read(in), in.bytes());
    }

    public void write(Encoder out) {
        id.write(out);
        out.bytes(body);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Batch batch && id.equals(batch.id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    @Override
    public String toString() {
        return id.toString();
    }
}
