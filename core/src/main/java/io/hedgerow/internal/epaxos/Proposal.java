package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;

/**
 * What an owner puts in one of its instances. An instance has one for ever, so any copy is as good as another.
 *
 * @param initial the vector with which it commits on the fast path
 * @param nominee the voter that it makes the steward, or {@link Host#NOBODY}
 */
record Proposal(Buckets footprint, RowVector initial, long nominee, List<Batch> batches) {
    /** The footprint of a <em>cut</em>, which has no batch and is there to get ready instances logged. */
    static final Buckets CUT = Buckets.RESERVED;

    static Proposal read(Decoder in) {
        return readHead(in, in.list(Batch::read));
    }

    static Proposal readHead(Decoder in, List<Batch> batches) {
        return new Proposal(Buckets.read(in), RowVector.read(in), in.bool() ? in.i64() : Host.NOBODY, batches);
    }

    void write(Encoder out) {
        writeHead(out.list(batches, Batch::write));
    }

    /** Writes all but the batches. */
    void writeHead(Encoder out) {
        footprint.write(out);
        initial.write(out);
        out.bool(nominee != Host.NOBODY);
        if (nominee != Host.NOBODY) out.i64(nominee);
    }

    /** Barriers all conflict with each other, so every member meets them in one order. */
    boolean isBarrier() {
        return footprint.isAll() || footprint.equals(CUT);
    }

    long sizeBytes() {
        long size = 2L * footprint.size();
        for (Batch batch : batches) size += batch.body().length;
        return size;
    }
}
