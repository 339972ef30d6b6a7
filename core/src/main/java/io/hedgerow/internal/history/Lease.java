package io.hedgerow.internal.history;

import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/**
 * The replicated part of the master lease. When it runs out is each member's own reckoning.
 *
 * @param version the slot of the last change
 * @param token the slot at which this holder's tenure began
 * @param confirmed a slot that the holder is known to have reached, whenever it acts as master
 */
public record Lease(long holder, long incarnation, long version, long token, long confirmed) {
    public static final Lease NONE = new Lease(Host.NOBODY, 0, 0, 0, 0);

    static Lease read(Decoder in) {
        return new Lease(in.i64(), in.varint(), in.varint(), in.varint(), in.varint());
    }

    void write(Encoder out) {
        out.i64(holder).varint(incarnation).varint(version).varint(token).varint(confirmed);
    }

    Lease wonBy(BatchId bid, long bidderPrefix, long slot) {
        boolean renewal = bid.origin() == holder && bid.incarnation() == incarnation;
        return renewal
                ? new Lease(holder, incarnation, slot, token, Math.max(confirmed, bidderPrefix))
                : new Lease(bid.origin(), bid.incarnation(), slot, slot, slot);
    }

    Lease resignedAt(long slot) {
        return new Lease(Host.NOBODY, 0, slot, token, slot);
    }
}
