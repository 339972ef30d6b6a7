package io.hedgerow.rocksdb;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map of bytes, lent for one call and to one thread. Keys are ordered as unsigned bytes from the left, so write
 * numbers big-endian. Keys and values may be empty. Every array that it returns is the caller's own.
 *
 * <p>A trouble with the disk is thrown, and never looks like a missing row or the end of a scan. Let it pass: a call that
 * catches it fails all the same.
 */
public interface ReadableRows {
    /** A key and its value. Its arrays are compared by identity. */
    record Row(byte[] key, byte[] value) {}

    /** A key's value, or null if it has none. */
    byte @Nullable [] get(byte[] key);

    /**
     * The rows in a range, in ascending order. They are read as the loop goes, and the loop may be left at any point.
     *
     * @param to the first key that is left out, or null to go to the end
     */
    Iterable<Row> scan(byte[] from, byte @Nullable [] to);

    /** The rows whose keys begin with a prefix, which may be empty. */
    default Iterable<Row> scanPrefix(byte[] prefix) {
        int length = prefix.length;
        while (length > 0 && prefix[length - 1] == (byte) 0xff) length--;
        if (length == 0) return scan(prefix, null);
        byte[] to = Arrays.copyOf(prefix, length);
        to[length - 1]++;
        return scan(prefix, to);
    }
}
