package io.hedgerow.internal.settings;

import java.util.concurrent.TimeUnit;

/**
 * How much a node holds in memory and on disk, and for how long.
 *
 * @param memoryBytes what all accepted and unfinished calls may hold together
 * @param snapshotAfterBytes how much a group logs between snapshots; more if its snapshots are large
 * @param keepCommands the log is trimmed once it would still hold this many commands, of all groups together
 * @param keepNanos or once that part is older than this
 * @param keepBytes or once it is larger than this
 * @param catchUpBytesPerSecond how fast a node fetches snapshots
 * @param chunkBytes what one catch-up message carries, unless a single slot is larger; over a long way, several times that
 * @param eventBytes what all groups together keep of their latest events
 * @param loopBatches how many batches the groups of one loop may have in flight together, on a LAN
 */
public record Limits(
        int maxCommandBytes,
        int maxBatchCommands,
        int maxBatchBytes,
        long memoryBytes,
        long callTimeoutNanos,
        long snapshotAfterBytes,
        long keepCommands,
        long keepNanos,
        long keepBytes,
        long catchUpBytesPerSecond,
        int chunkBytes,
        long eventBytes,
        int loopBatches) {
    private static final int MAX_CHUNKS = 8;

    public static final Limits DEFAULT = new Limits(
            4 << 20,
            16_384,
            1 << 20,
            64 << 20,
            TimeUnit.SECONDS.toNanos(10),
            64 << 20,
            10_000_000,
            TimeUnit.HOURS.toNanos(72),
            512 << 20,
            100 << 20,
            1 << 20,
            32 << 20,
            16);

    /** What a node that is behind holds of batches that are not in its prefix, before it refuses more. */
    public long undecidedBytes() {
        return memoryBytes / 2;
    }

    /**
     * The most chunks that one fetch asks for or is answered with; all fetches together hold this many less one beyond
     * their first. An answer is copied several times on its way, so it gets only a small share of the memory.
     */
    public int maxChunks() {
        return (int) Math.max(1, Math.min(MAX_CHUNKS, memoryBytes / 8 / chunkBytes));
    }

    /** The directory's own commands are not subject to what users choose for theirs. */
    public Limits forDirectory() {
        return new Limits(
                DEFAULT.maxCommandBytes,
                DEFAULT.maxBatchCommands,
                DEFAULT.maxBatchBytes,
                memoryBytes,
                callTimeoutNanos,
                snapshotAfterBytes,
                keepCommands,
                keepNanos,
                keepBytes,
                catchUpBytesPerSecond,
                chunkBytes,
                eventBytes,
                loopBatches);
    }
}
