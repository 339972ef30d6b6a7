package io.hedgerow.kv.internal.rows;

import io.hedgerow.kv.engine.Cursor;
import io.hedgerow.kv.engine.Row;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** An engine's rows as they will be once some changes are written. */
final class OverlaidCursor implements Cursor {
    private final Cursor stored;
    private final Iterator<Row> changes;
    private byte @Nullable [] storedKey;
    private @Nullable Row change;
    private boolean storedIsUsed = true;
    private byte[] key = {};
    private byte @Nullable [] changedValue;

    OverlaidCursor(Cursor stored, Iterator<Row> changes) {
        this.stored = stored;
        this.changes = changes;
        nextChange();
    }

    @Override
    public boolean next() {
        while (true) {
            if (storedIsUsed) storedKey = stored.next() ? stored.key() : null;
            Row changed = change;
            if (storedKey != null && (changed == null || Arrays.compareUnsigned(storedKey, changed.key()) < 0)) {
                storedIsUsed = true;
                key = storedKey;
                changedValue = null;
                return true;
            }
            storedIsUsed = changed != null && Arrays.equals(storedKey, changed.key());
            if (changed == null) return false;
            nextChange();
            key = changed.key();
            changedValue = changed.value();
            if (changedValue != null) return true;
        }
    }

    @Override
    public boolean skipTo(byte[] target) {
        while (change != null && Arrays.compareUnsigned(change.key(), target) < 0) nextChange();
        if (storedKey != null && Arrays.compareUnsigned(storedKey, target) < 0)
            storedKey = stored.skipTo(target) ? stored.key() : null;
        storedIsUsed = false;
        return next();
    }

    @Override
    public byte[] key() {
        return key;
    }

    @Override
    public byte[] value() {
        return changedValue != null ? changedValue : stored.value();
    }

    @Override
    public void close() {
        stored.close();
    }

    private void nextChange() {
        change = changes.hasNext() ? changes.next() : null;
    }
}
