package io.hedgerow.internal.node;

/**
 * The backup that a directory was restored from and has not run yet.
 *
 * @param checksum tells one backup from another; 0 if there is none
 * @param restoredAt when it was restored, in microseconds since 1970; 0 if that is not known
 */
record Seed(long checksum, long restoredAt) {
    static final Seed NONE = new Seed(0, 0);
}
