package io.hedgerow.kv.auth;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;

/**
 * A right to some keys. They are kept as etcd spells them, since a permission is revoked by its spelling.
 *
 * @param rangeEnd empty for the one key, a zero byte for all keys from it on, and otherwise the first key that is left out
 */
public record Permission(Type type, Bytes key, Bytes rangeEnd) {
    private static final Bytes NO_END = Bytes.copyOf(new byte[1]);

    /** The order of the constants is part of the stored format. */
    public enum Type {
        READ,
        WRITE,
        READ_WRITE
    }

    public static Permission on(Type type, KeyRange range) {
        Bytes end = range.end() == null ? NO_END : range.end();
        return new Permission(type, range.start(), range.isSingleKey() ? Bytes.EMPTY : end);
    }

    public KeyRange range() {
        return rangeEnd.isEmpty() ? KeyRange.key(key) : new KeyRange(key, rangeEnd.equals(NO_END) ? null : rangeEnd);
    }

    boolean hasKeysOf(Permission other) {
        return key.equals(other.key) && rangeEnd.equals(other.rangeEnd);
    }
}
