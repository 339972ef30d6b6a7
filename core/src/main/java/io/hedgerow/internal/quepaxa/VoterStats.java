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
 * @param takeovers how many of its terms in a row ended in a takeover
 */
record VoterStats(long member, long cost, long triedIn, long deposedIn, int takeovers) {
    /** The cheapest first and the last deposed last. */
    static final Comparator<VoterStats> RANKING = Comparator.comparingLong(VoterStats::deposedIn)
            .thenComparingLong(stats -> stats.cost == 0 ? Long.MAX_VALUE : stats.cost);

    private static final int MAX_TAKEOVERS = 6;

    static VoterStats read(Decoder in) {
        return new VoterStats(in.i64(), in.varint(), in.varint(), in.varint(), in.u8());
    }

    void write(Encoder out) {
        out.i64(member).varint(cost).varint(triedIn).varint(deposedIn).u8(takeovers);
    }

    VoterStats chosen(long term, boolean onTrial) {
        return new VoterStats(member, onTrial ? 0 : cost, onTrial ? term : triedIn, 0, takeovers);
    }

    VoterStats retired(long term, long measured) {
        return measured == 0 ? this : new VoterStats(member, measured, term, 0, 0);
    }

    VoterStats deposed(long term, boolean afterLongService) {
        return new VoterStats(
                member, cost, triedIn, term, afterLongService ? 1 : Math.min(takeovers + 1, MAX_TAKEOVERS));
    }
}
