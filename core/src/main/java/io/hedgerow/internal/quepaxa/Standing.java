package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.Comparator;

/**
 * What the log says of one voter as a leader.
 *
 * @param cost the typical latency in nanoseconds when it last led, or 0 if unknown
 * @param triedIn the last term that began its trial or brought its cost, or 0
 * @param deposedIn the term that deposed it, or 0 if it has been chosen since
 * @param strikes how many of its reigns in a row ended in a takeover
 */
record Standing(long member, long cost, long triedIn, long deposedIn, int strikes) {
    /** The cheapest first and the last deposed last. */
    static final Comparator<Standing> RANKING = Comparator.comparingLong(Standing::deposedIn)
            .thenComparingLong(standing -> standing.cost == 0 ? Long.MAX_VALUE : standing.cost);

    private static final int MAX_STRIKES = 6;

    static Standing read(Decoder in) {
        return new Standing(in.i64(), in.varint(), in.varint(), in.varint(), in.u8());
    }

    void write(Encoder out) {
        out.i64(member).varint(cost).varint(triedIn).varint(deposedIn).u8(strikes);
    }

    Standing chosen(long term, boolean onTrial) {
        return new Standing(member, onTrial ? 0 : cost, onTrial ? term : triedIn, 0, strikes);
    }

    Standing retired(long term, long measured) {
        return measured == 0 ? this : new Standing(member, measured, term, 0, 0);
    }

    Standing deposed(long term, boolean afterLongService) {
        return new Standing(member, cost, triedIn, term, afterLongService ? 1 : Math.min(strikes + 1, MAX_STRIKES));
    }
}
