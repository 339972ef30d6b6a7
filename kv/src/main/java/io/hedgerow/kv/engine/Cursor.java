package io.hedgerow.kv.engine;

/** Walks some rows of a {@link Frozen} view in ascending order. One thread at a time uses it. */
public interface Cursor extends AutoCloseable {
    /** Moves to the next row, which at first is the first. False if there is none, and so from then on. */
    boolean next();

    /**
     * Moves to the first row at or after a key, as {@link #next} would in the end. It is called only on a row, and with a
     * greater key than that row's, which may lie beyond the end of the scan.
     */
    boolean skipTo(byte[] key);

    /** The key of the row that it stands on. The array stays valid when the cursor moves. */
    byte[] key();

    /** That row's value, likewise. It is not asked of every row. */
    byte[] value();

    /** It never throws, and may be called again. */
    @Override
    void close();
}
