package io.hedgerow.kv.model;

import org.jspecify.annotations.Nullable;

/**
 * One change to one key.
 *
 * @param entry the new version or, for a deletion, {@link KeyValue#absent}
 * @param previous null if the key did not exist, or if that version has been compacted
 */
public record Event(KeyValue entry, @Nullable KeyValue previous) {
    public Bytes key() {
        return entry.key();
    }

    public long revision() {
        return entry.modRevision();
    }

    public boolean isDeletion() {
        return entry.version() == 0;
    }
}
