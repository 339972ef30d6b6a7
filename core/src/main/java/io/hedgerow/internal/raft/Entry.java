package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value of the log, with its note decoded.
 *
 * @param voters the configuration that it brings, if any
 */
record Entry(long term, @Nullable Voters voters, Value value) {
    static Entry of(Value value) {
        Decoder note = new Decoder(value.note());
        return new Entry(note.varint(), note.remaining() == 0 ? null : Voters.read(note), value);
    }

    /** With no batches, this is the no-op. */
    static Entry ofBatches(long term, List<Batch> batches) {
        return new Entry(term, null, new Value(new Encoder(10).varint(term).toByteArray(), batches));
    }

    static Entry ofVoters(long term, Voters voters) {
        Encoder note = new Encoder().varint(term);
        voters.write(note);
        return new Entry(term, voters, new Value(note.toByteArray(), List.of()));
    }

    static Entry read(Decoder in) {
        return of(Value.read(in));
    }

    void write(Encoder out) {
        value.write(out);
    }
}
