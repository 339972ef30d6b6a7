package io.hedgerow.internal.settings;

/**
 * How a node spreads its groups over loops. It is stored nowhere, so it may change at any start.
 *
 * @param count how many shards there are. Shard 0 runs on the node's own loop.
 * @param first the shard of the first group that users create. On a real node it is 0, so that a cluster with one group
 *     pays for no hop between threads; the simulator varies it.
 */
public record Sharding(int count, int first) {
    public static final int MAX_SHARDS = 64;
    public static final Sharding ONE = new Sharding(1, 0);

    private static final int MAX_BY_DEFAULT = 16;

    /** Two to the 64th over the golden ratio. */
    private static final long GOLDEN = 0x9E3779B97F4A7C15L;

    public Sharding {
        Bounds.within("shards", count, 1, MAX_SHARDS);
    }

    /** Half of the processors, since each shard keeps an apply thread and a callback thread busy too. */
    public static Sharding forProcessors(int processors) {
        return new Sharding(Math.max(1, Math.min(MAX_BY_DEFAULT, processors / 2)), 0);
    }

    /** The directory, which is group 0, stays with the node's own parts. */
    public int shardOf(long group) {
        return group == 0 ? 0 : (first + spread(group, count)) % count;
    }

    /**
     * Deals groups evenly into buckets, group 1 into bucket 0. A plain remainder would not do: leaders are dealt out by
     * one, so all that a member leads could fall into a single bucket.
     */
    public static int spread(long group, int buckets) {
        long fraction = ((group - 1) * GOLDEN) >>> Integer.SIZE;
        return (int) ((fraction * buckets) >>> Integer.SIZE);
    }
}
