package io.hedgerow.kv.internal.rows;

import io.hedgerow.kv.engine.Cursor;
import io.hedgerow.kv.model.Bytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a range at a past revision. A key's version then is the first that was replaced later or, if none was, its
 * newest; unless that version is itself too new, when the key did not exist.
 */
final class PastHeads implements Scan<Head> {
    private final Scan<Head> heads;
    private final Cursor past;
    private final long revision;
    private boolean begun;
    private @Nullable Head newest;
    private @Nullable Bytes pastKey;

    PastHeads(Scan<Head> heads, Cursor past, long revision) {
        this.heads = heads;
        this.past = past;
        this.revision = revision;
    }

    @Override
    public @Nullable Head next() {
        if (!begun) {
            begun = true;
            newest = heads.next();
            pastKey = past.next() ? Layout.keyOfPast(past.key()) : null;
        }
        while (newest != null || pastKey != null) {
            Head found = nextKey();
            if (found != null && found.bare().modRevision() <= revision) return found;
        }
        return null;
    }

    private @Nullable Head nextKey() {
        Head head = newest;
        Bytes key = pastKey;
        if (key == null || (head != null && head.key().compareTo(key) < 0)) {
            newest = heads.next();
            return head;
        }
        advanceTo(Layout.past(key, revision + 1));
        Head replaced = null;
        if (key.equals(pastKey)) {
            replaced = Head.decode(key, past.value());
            advanceTo(Layout.afterPast(key));
        }
        if (head == null || !head.key().equals(key)) return replaced;
        newest = heads.next();
        return replaced != null ? replaced : head;
    }

    /** Most keys have few versions, and a step costs far less than a seek. */
    private void advanceTo(byte[] target) {
        if (Arrays.compareUnsigned(past.key(), target) >= 0) return;
        boolean more = past.next() && (Arrays.compareUnsigned(past.key(), target) >= 0 || past.skipTo(target));
        pastKey = more ? Layout.keyOfPast(past.key()) : null;
    }

    @Override
    public void close() {
        heads.close();
        past.close();
    }
}
