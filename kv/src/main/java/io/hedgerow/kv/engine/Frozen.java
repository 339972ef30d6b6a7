package io.hedgerow.kv.engine;

import org.jspecify.annotations.Nullable;

/** An {@link Engine}'s rows at one instant, which no later write affects. Any number of threads may read it at once. */
public interface Frozen extends AutoCloseable {
    /** A row's value, or null if there is no such row. */
    byte @Nullable [] get(byte[] key);

    /** A cursor that stands before the rows from {@code from} up to but not including {@code to}, which is not less. */
    Cursor scan(byte[] from, byte[] to);

    /**
     * Lets go of the rows. The caller has closed its cursors and ended its reads, and does not use it afterwards. Any thread
     * may call. It never throws, and may be called again.
     */
    @Override
    void close();
}
