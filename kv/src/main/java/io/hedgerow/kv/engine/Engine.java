package io.hedgerow.kv.engine;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.Folder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;

/**
 * A sorted map of bytes with atomic writes, frozen views and checkpoints. Keys are ordered as unsigned numbers from the
 * left. They are never empty, and their first byte is below {@code 0xff}. Values may be empty. Nobody changes an array once
 * it has passed through these interfaces, in either direction, so an engine need not copy any.
 *
 * <h2>Durability</h2>
 *
 * Only checkpoints outlive the process, and the caller syncs them. So an engine needs no log, no sync and no recovery.
 *
 * <h2>Threads</h2>
 *
 * The caller makes one call at a time, though not always from one thread. There are two exceptions: {@link
 * #prepareCheckpoint}, views and cursors are used by other threads at any time, even during {@link #close}.
 *
 * <h2>Failures</h2>
 *
 * They are the same for the engine, its views and its cursors, and none may ever look like a missing row or the end of a scan.
 *
 * <ul>
 *   <li>A file that is missing, unreadable or not as it was written: {@link DamagedStateException}. Damage that an engine
 *       finds on a thread of its own goes to {@link Folder#reportDamage} of its work folder.
 *   <li>A full disk: a {@code DiskFullException}, within an {@link UncheckedIOException} where the method declares none. If
 *       a background thread met it, the next write or checkpoint throws it, and does not wait for room. Views stay readable.
 *   <li>Any use after {@link #close}: {@link EngineClosedException}.
 * </ul>
 *
 * After a write or a checkpoint has failed, the caller closes the engine and opens another from the last checkpoint.
 *
 * <h2>The store's rows</h2>
 *
 * An engine may be tuned to these facts, but must be correct without them. The first byte of a key names its table.
 *
 * <ul>
 *   <li>Tables 0 and 1 hold nearly all the bytes: the values, of up to 10 MiB, under short keys that are written once and
 *       in ascending order. They sort first, so a run of new rows does not overlap the old ones. They are read by {@link
 *       Frozen#get}, which always finds its row, and by scans. Compaction deletes them later, one by one.
 *   <li>The other tables are indexes, with values of under 64 bytes, written in any order. Each put makes one {@link
 *       Frozen#get} in table 2, often of a key that is absent, so it pays to filter on whole keys. No scan needs a filter.
 *   <li>Every write is followed by a {@link #freeze}, thousands of times a second. Most views are closed by the next one.
 * </ul>
 */
public interface Engine extends AutoCloseable {
    /** Opens engines of one kind. */
    @FunctionalInterface
    interface Opener {
        /**
         * Opens an engine, without reading all its rows.
         *
         * @param checkpoint what {@link Engine#checkpoint} wrote, perhaps on another member; with none the engine is empty.
         *     Its files must not be changed, and it may be deleted once this returns.
         * @param work an empty folder, which is the engine's until it is closed
         */
        Engine open(Optional<Folder> checkpoint, Folder work) throws IOException;
    }

    /** Sets and deletes rows, so that a view shows all of it or none. The rows are in ascending order, each key once. */
    void write(List<Row> rows);

    /** Deletes every row, without visiting each. Views that are open go on showing them. */
    void clear();

    /** The rows as they are now. It must be cheap, and the view must be closed. */
    Frozen freeze();

    /** Writes out what it can of the next checkpoint, while writes go on, so that {@link #checkpoint} is quick. */
    default void prepareCheckpoint() throws IOException {}

    /** Fills an empty folder with every row written so far, in files that never change. It links those that it can. */
    void checkpoint(Folder target) throws IOException;

    /**
     * Frees everything, open views and cursors included, and saves nothing. It waits for calls that are under way on them,
     * but not for them to be closed: from then on they throw {@link EngineClosedException}, and closing them does nothing.
     * The engine touches no file after this returns. It never throws, and may be called again.
     */
    @Override
    void close();
}
