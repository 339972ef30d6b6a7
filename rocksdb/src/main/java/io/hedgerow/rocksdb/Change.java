package io.hedgerow.rocksdb;

import org.jspecify.annotations.Nullable;

/** Sets a row, or deletes it if the value is null. */
record Change(byte[] key, byte @Nullable [] value) {
    int bytes() {
        return key.length + (value == null ? 0 : value.length);
    }
}
