package io.hedgerow.internal.env;

/** The size of a volume, and how much of it may still be written. */
public record DiskSpace(long totalBytes, long freeBytes) {
    private static final long MAX_RESERVE_BYTES = 256 << 20;

    /** Whether the log should be trimmed as far as it can be. */
    public boolean isCrowded() {
        return freeBytes < Math.max(totalBytes / 10, 2 * reserveBytes());
    }

    /** Whether what is left should be kept for trimming, which must write before it can free anything. */
    public boolean isScarce() {
        return freeBytes < reserveBytes();
    }

    private long reserveBytes() {
        return Math.min(MAX_RESERVE_BYTES, totalBytes / 8);
    }
}
