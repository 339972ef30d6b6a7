package io.hedgerow.rocksdb;

/**
 * The sorted map that a command changes. Reads show every earlier write, the command's own included. A loop may change the
 * rows that it scans, and sees the changes that lie ahead of it.
 */
public interface Rows extends ReadableRows {
    /** Sets a key's value. Both arrays are copied. */
    void put(byte[] key, byte[] value);

    /** Deletes a key, if it has a value. */
    void delete(byte[] key);
}
