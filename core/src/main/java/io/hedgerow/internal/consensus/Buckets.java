package io.hedgerow.internal.consensus;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.Arrays;
import java.util.Collection;
import java.util.stream.IntStream;

/**
 * A batch's <i>footprint</i>: {@link #ALL}, or the buckets to which the keys of its commands hash. Two footprints
 * conflict if either is {@code ALL} or they share a bucket. Immutable.
 */
public final class Buckets {
    public static final int COUNT = 1 << 16;
    public static final Buckets ALL = new Buckets(true, new char[0]);

    /** The one bucket to which no key hashes, for a core's own use. */
    public static final Buckets RESERVED = new Buckets(false, new char[] {0});

    /** Every member must hash a key alike, so this is part of the format. */
    private static final long SCATTER = 0x9E3779B97F4A7C15L;

    private final boolean all;
    private final char[] ascending;

    private Buckets(boolean all, char[] ascending) {
        this.all = all;
        this.ascending = ascending;
    }

    public static Buckets ofKeys(Collection<Long> keys) {
        char[] buckets = new char[keys.size()];
        int size = 0;
        for (long key : keys) buckets[size++] = bucketOf(key);
        Arrays.sort(buckets);
        int distinct = 0;
        for (char bucket : buckets) {
            if (distinct == 0 || buckets[distinct - 1] != bucket) buckets[distinct++] = bucket;
        }
        return new Buckets(false, Arrays.copyOf(buckets, distinct));
    }

    public static Buckets read(Decoder in) {
        if (in.bool()) return ALL;
        char[] buckets = new char[in.length()];
        long previous = -1;
        for (int index = 0; index < buckets.length; index++) {
            long gap = in.varint();
            if (gap < 0 || gap >= COUNT - 1 - previous) throw new MalformedException("a bucket is out of range");
            previous += gap + 1;
            buckets[index] = (char) previous;
        }
        return new Buckets(false, buckets);
    }

    public void write(Encoder out) {
        out.bool(all);
        if (all) return;
        out.varint(ascending.length);
        long previous = -1;
        for (char bucket : ascending) {
            out.varint(bucket - previous - 1);
            previous = bucket;
        }
    }

    public boolean isAll() {
        return all;
    }

    /** How many buckets it names; none for {@link #ALL}. */
    public int size() {
        return ascending.length;
    }

    public int get(int index) {
        return ascending[index];
    }

    public boolean conflictsWith(Buckets other) {
        if (all || other.all) return true;
        int mine = 0;
        int theirs = 0;
        while (mine < size() && theirs < other.size()) {
            if (get(mine) == other.get(theirs)) return true;
            if (get(mine) < other.get(theirs)) mine++;
            else theirs++;
        }
        return false;
    }

    public Buckets union(Buckets other) {
        if (all || other.all) return ALL;
        char[] merged = new char[size() + other.size()];
        int count = 0;
        int mine = 0;
        int theirs = 0;
        while (mine < size() || theirs < other.size()) {
            int left = mine < size() ? get(mine) : COUNT;
            int right = theirs < other.size() ? other.get(theirs) : COUNT;
            merged[count++] = (char) Math.min(left, right);
            if (left <= right) mine++;
            if (right <= left) theirs++;
        }
        return new Buckets(false, Arrays.copyOf(merged, count));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Buckets buckets && all == buckets.all && Arrays.equals(ascending, buckets.ascending);
    }

    @Override
    public int hashCode() {
        return all ? -1 : Arrays.hashCode(ascending);
    }

    @Override
    public String toString() {
        return all
                ? "ALL"
                : Arrays.toString(IntStream.range(0, size()).map(this::get).toArray());
    }

    private static char bucketOf(long key) {
        long mixed = (key ^ (key >>> 32)) * SCATTER;
        mixed = (mixed ^ (mixed >>> 29)) * SCATTER;
        return (char) (1 + (mixed >>> 32) % (COUNT - 1));
    }
}
