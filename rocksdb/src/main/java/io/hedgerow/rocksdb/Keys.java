package io.hedgerow.rocksdb;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Where a {@link RocksStateMachine}'s rows lie in its database. The user's keys follow a byte that keeps them apart. */
final class Keys {
    private static final byte USER = 1;

    private Keys() {}

    /** The row of the position and the digest. */
    static byte[] progress() {
        return new byte[] {0};
    }

    static byte[] stored(byte[] key) {
        byte[] stored = new byte[key.length + 1];
        stored[0] = USER;
        System.arraycopy(key, 0, stored, 1, key.length);
        return stored;
    }

    /** The end of a range, which null puts after every key of the user's. */
    static byte[] storedEnd(byte @Nullable [] key) {
        return key == null ? new byte[] {USER + 1} : stored(key);
    }

    static byte[] user(byte[] stored) {
        return Arrays.copyOfRange(stored, 1, stored.length);
    }
}
