package io.hedgerow.kv.internal.rows;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyValue;
import org.jspecify.annotations.Nullable;

/** Keeps the tables of the {@link Layout} in step as versions come and go. */
public record TableWriter(RowWriter writer) {
    /**
     * Makes a change its key's newest.
     *
     * @param hash the entry's part in the digest
     * @param previous the key's head until now
     */
    public void add(Change change, long hash, @Nullable Head previous) {
        KeyValue entry = change.entry();
        writer.set(Layout.change(change.address()), change.encode());
        if (previous != null) {
            detach(previous.bare());
            // A version that its own revision replaced was never the key's at any revision.
            if (previous.bare().modRevision() != change.revision())
                writer.set(Layout.past(change.key(), change.revision()), previous.encode());
        }
        setHead(
                change.key(),
                change.isDeletion()
                        ? null
                        : new Head(
                                entry.withoutValue(),
                                change.index(),
                                entry.value().length(),
                                hash));
    }

    /** Takes back the newest revision, given the rows from before it. */
    public void undo(long revision, Rows before) {
        Rows written = writer.rows().retain();
        try (Scan<Change> changes = new Tables(written).changes(Address.startOf(revision), revision)) {
            for (Change change = changes.next(); change != null; change = changes.next()) {
                writer.set(Layout.change(change.address()), null);
                writer.set(Layout.past(change.key(), revision), null);
                detach(change.entry());
                setHead(change.key(), new Tables(before).head(change.key()));
                writer.flushIfLarge();
            }
        } finally {
            written.release();
        }
    }

    private void setHead(Bytes key, @Nullable Head head) {
        writer.set(Layout.head(key), head == null ? null : head.encode());
        if (head != null && head.bare().lease() != 0)
            writer.set(Layout.attachment(head.bare().lease(), key), new byte[0]);
    }

    private void detach(KeyValue entry) {
        if (entry.lease() != 0) writer.set(Layout.attachment(entry.lease(), entry.key()), null);
    }
}
