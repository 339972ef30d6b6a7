package io.hedgerow.internal.raft;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** Names an entry and, since logs that share an entry share all before it, the whole log up to there (section 3.5). */
record EntryId(long index, long term) {
    static EntryId read(Decoder in) {
        return new EntryId(in.varint(), in.varint());
    }

    void write(Encoder out) {
        out.varint(index).varint(term);
    }

    /** Whether a log that ends here is more up to date than one that ends there (section 3.6.1). */
    boolean isAheadOf(EntryId other) {
        return term != other.term ? term > other.term : index > other.index;
    }
}
