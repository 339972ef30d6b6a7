package io.hedgerow.kv.internal.rows;

import io.hedgerow.kv.engine.Engine;
import io.hedgerow.kv.engine.Row;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers changes in an overlay, and gives them to the engine many at a time. That shows them to nobody: readers have
 * frozen views, and only a checkpoint lasts. So a command that changes more than fits in memory can write as it goes.
 * Not thread-safe.
 */
public final class RowWriter {
    private static final int LARGEST_OVERLAY_BYTES = 2 << 20;
    private static final int LARGEST_KEPT_OVERLAY_BYTES = 64 << 10;
    private static final int ROW_OVERHEAD = 96;

    private final Engine engine;
    private final Consumer<String> onDamage;
    private Rows rows;
    private long overlayBytes;

    public RowWriter(Engine engine, Consumer<String> onDamage) {
        this.engine = engine;
        this.onDamage = onDamage;
        rows = new Rows(engine.freeze(), onDamage);
    }

    /** The rows with every change so far. Unless they are retained, they last only until the next flush. */
    public Rows rows() {
        return rows;
    }

    /** The same, retained, and with so small an overlay that many of them may be kept. */
    public Rows keep() {
        if (overlayBytes > LARGEST_KEPT_OVERLAY_BYTES) flush();
        return rows.retain();
    }

    /** A null value deletes the row. */
    public void set(byte[] key, byte @Nullable [] value) {
        rows = rows.with(new Row(key, value));
        overlayBytes += (long) ROW_OVERHEAD + key.length + (value == null ? 0 : value.length);
    }

    /** Drops the changes since some earlier rows. False if it is too late, since the engine has some of them. */
    public boolean revertTo(Rows earlier) {
        if (!rows.sharesViewWith(earlier)) return false;
        rows = earlier;
        return true;
    }

    public void flushIfLarge() {
        if (overlayBytes > LARGEST_OVERLAY_BYTES) flush();
    }

    public void flush() {
        if (overlayBytes == 0) return;
        engine.write(rows.changes());
        freeze();
    }

    /** Deletes every row, for good. */
    public void clear() {
        engine.clear();
        freeze();
    }

    private void freeze() {
        Rows old = rows;
        rows = new Rows(engine.freeze(), onDamage);
        overlayBytes = 0;
        old.release();
    }
}
