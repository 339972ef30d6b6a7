package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The note of a slot, which holds one instance.
 *
 * @param footprint null for a no-op
 * @param rest in the first slot of a segment, the rows of the instances in its other slots; otherwise empty
 */
record SlotNote(InstanceId id, @Nullable Buckets footprint, long nominee, List<Integer> rest) {
    static SlotNote of(Value value) {
        Decoder in = new Decoder(value.note());
        return new SlotNote(
                InstanceId.read(in),
                Optionals.read(in, Buckets::read),
                in.bool() ? in.i64() : Host.NOBODY,
                in.list(Decoder::u8));
    }

    /** The value that logs a committed instance. */
    static Value valueOf(Instance instance, List<Integer> rest) {
        if (instance.isNoOp()) return new SlotNote(instance.id, null, Host.NOBODY, rest).with(List.of());
        Proposal proposal = instance.heldProposal();
        return new SlotNote(instance.id, proposal.footprint(), proposal.nominee(), rest).with(proposal.batches());
    }

    private Value with(List<Batch> batches) {
        Encoder out = new Encoder();
        id.write(out);
        Optionals.write(out, footprint, Buckets::write);
        out.bool(nominee != Host.NOBODY);
        if (nominee != Host.NOBODY) out.i64(nominee);
        return new Value(out.list(rest, (row, into) -> into.u8(row)).toByteArray(), batches);
    }
}
