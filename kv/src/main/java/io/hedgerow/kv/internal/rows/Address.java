package io.hedgerow.kv.internal.rows;

/**
 * Where a version's value lies.
 *
 * @param index the place of its event within the revision. A version that came without an event, from a load or a
 *     snapshot, has the complement of a serial number instead.
 */
public record Address(long revision, long index) {
    /** Before every event of a revision. */
    public static Address startOf(long revision) {
        return new Address(revision, 0);
    }

    public Address next() {
        return new Address(revision, index + 1);
    }
}
