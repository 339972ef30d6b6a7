package io.hedgerow.server.memory;

import io.hedgerow.NodeBuilder;
import java.time.Duration;

/**
 * How a member divides its heap: the only place that does. The store is on disk but for its leases, whose share
 * comes first and is mostly lent out. Each other {@link Use} has a share of what is left, and a tenth stays free for the
 * JVM's own objects and for the collector to work in.
 *
 * @param heap the bytes that this member may use
 */
public record HeapPlan(long heap) {

    private static final int STORE_PERCENT = 60;
    private static final int LARGEST_STORE_PERCENT = 75;
    private static final int PLANNED_PERCENT = 90;
    private static final int SCRATCH_PERCENT = 6;

    /** Enough for a write of the default largest size, in JSON. */
    private static final long SMALLEST_SCRATCH = 9 << 20;

    private static final long LARGEST_CALL_BUDGET = 64 << 20;
    private static final long MOST_KEPT_COMMANDS = 10_000_000;
    private static final long MOST_KEPT_BYTES = 512 << 20;
    private static final Duration KEPT_AGE = Duration.ofDays(3);
    private static final int INDEX_BYTES_PER_SLOT = 80;

    /** The log is trimmed an eighth at a time, and the index of a part full of tiny slots is half as large as the part. */
    private static final int KEPT_BYTES_PER_INDEX_BYTE = 10;

    /** What needs memory beside the store. */
    enum Use {
        /** Calls that have not been answered, from their first byte on. */
        REQUESTS(6, 25),
        /** The entries that responses are made from. */
        REPLIES(4, 15),
        /** Encoded responses that clients have yet to read. */
        UNREAD(3, 15),
        CONNECTIONS(2, 10),
        /** Watches, and other calls that stay open. */
        WATCHES(4, 15),
        /** Other members' batches on their way to the disk and the store. */
        QUEUES(8, 0),
        /** The log's index. */
        INDEX(3, 0);

        private static final int ALL_PARTS = PLANNED_PERCENT - STORE_PERCENT;

        private final int parts;
        private final int percentOfUnused;

        Use(int parts, int percentOfUnused) {
            this.parts = parts;
            this.percentOfUnused = percentOfUnused;
        }
    }

    /** What the store's leases may take. */
    public long store() {
        return percent(heap, STORE_PERCENT);
    }

    /** The quota that release 1.0.0, which keeps the whole store in such a heap, allows when it is asked for this one. */
    public long quotaOnHeap(long wanted) {
        return wanted <= percent(heap, LARGEST_STORE_PERCENT) ? wanted : store();
    }

    /** What a use may always have. Its parts are percent of the heap. */
    long share(Use use) {
        return (percent(heap, PLANNED_PERCENT) - store()) / Use.ALL_PARTS * use.parts;
    }

    /** What a use may have besides, out of what the store has not filled of its own share. */
    long loan(Use use, long storeBytes) {
        return percent(unused(storeBytes), use.percentOfUnused);
    }

    /** What may be used for a moment, to parse requests. It comes out of the free tenth. */
    long scratch(long storeBytes) {
        return Math.max(SMALLEST_SCRATCH, percent(heap, SCRATCH_PERCENT)) + unused(storeBytes) / 2;
    }

    private long unused(long storeBytes) {
        return Math.max(0, store() - storeBytes);
    }

    /** Fits the node's queues and its log's index into their shares. */
    public NodeBuilder limit(NodeBuilder node, int maxCommandBytes) {
        // Undecided and unapplied batches take three quarters of the budget. This member's own calls are requests.
        long budget = Math.min(LARGEST_CALL_BUDGET, share(Use.QUEUES) / 3 * 4);
        long index = share(Use.INDEX);
        return node.maxCommandBytes(maxCommandBytes)
                .memoryBudget(Math.max(2L * maxCommandBytes, budget))
                .retention(
                        Math.min(MOST_KEPT_COMMANDS, index / INDEX_BYTES_PER_SLOT),
                        KEPT_AGE,
                        Math.min(MOST_KEPT_BYTES, index * KEPT_BYTES_PER_INDEX_BYTE));
    }

    private static long percent(long bytes, int percent) {
        return (long) Math.ceil(bytes / 100.0 * percent);
    }
}
