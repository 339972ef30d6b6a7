package io.hedgerow.kv.model;

/**
 * One version of a key.
 *
 * @param createRevision when the key last came into being
 * @param modRevision when this version was written
 * @param version 1 at creation, and one more for each write since
 * @param lease the lease whose end deletes the key, or 0
 */
public record KeyValue(Bytes key, Bytes value, long createRevision, long modRevision, long version, long lease) {
    /** What stands for a key that has not existed since the given revision. */
    public static KeyValue absent(Bytes key, long revision) {
        return new KeyValue(key, Bytes.EMPTY, 0, revision, 0, 0);
    }

    public KeyValue withoutValue() {
        return new KeyValue(key, Bytes.EMPTY, createRevision, modRevision, version, lease);
    }
}
