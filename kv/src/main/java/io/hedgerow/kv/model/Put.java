package io.hedgerow.kv.model;

import org.jspecify.annotations.Nullable;

/**
 * Writes a key.
 *
 * @param lease the lease whose end deletes the key, or 0
 * @param keepValue leaves the value of a key, which must exist, as it is
 * @param keepLease leaves the lease of a key, which must exist, as it is
 */
public record Put(Bytes key, Bytes value, long lease, boolean keepValue, boolean keepLease, boolean returnPrevious)
        implements Op {

    /**
     * What was written over.
     *
     * @param previous null unless it was asked for and the key existed
     */
    public record Result(long revision, @Nullable KeyValue previous) implements Outcome {}

    public static Put of(Bytes key, Bytes value) {
        return new Put(key, value, 0, false, false, false);
    }

    public static Put of(String key, String value) {
        return of(Bytes.of(key), Bytes.of(value));
    }

    public Put withLease(long id) {
        return new Put(key, value, id, keepValue, false, returnPrevious);
    }

    public Put returningPrevious() {
        return new Put(key, value, lease, keepValue, keepLease, true);
    }

    @Override
    public boolean writes() {
        return true;
    }
}
