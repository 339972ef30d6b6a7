package io.hedgerow.internal.identity;

/**
 * The backup that a directory was restored from and has not run yet.
 *
 * @param checksum tells one backup from another; 0 if there is none
 * @param restoredAt when it was restored, in microseconds since 1970; 0 if that is not known
 */
public record Seed(long checksum, long restoredAt) {
    public static final Seed NONE = new Seed(0, 0);
}
