package io.hedgerow.kv.internal.rows;

import io.hedgerow.kv.internal.codec.Input;
import io.hedgerow.kv.internal.codec.Output;

/**
 * Sums over all the events up to some point. The first event of each revision holds those before it, so a compaction
 * knows what it frees without visiting anything.
 *
 * @param hash their part in the digest
 * @param overhead what the quota counts for the events themselves
 * @param replaced what it counts for the versions that they replaced
 */
public record Totals(long events, long hash, long overhead, long replaced) {
    public static final Totals NONE = new Totals(0, 0, 0, 0);

    public Totals plus(long eventHash, long eventOverhead, long replacedBytes) {
        return new Totals(events + 1, hash + eventHash, overhead + eventOverhead, replaced + replacedBytes);
    }

    public void writeTo(Output out) {
        out.number(events).word(hash).number(overhead).number(replaced);
    }

    public static Totals read(Input in) {
        return new Totals(in.number(), in.word(), in.number(), in.number());
    }
}
