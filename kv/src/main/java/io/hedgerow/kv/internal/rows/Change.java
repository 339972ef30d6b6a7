package io.hedgerow.kv.internal.rows;

import io.hedgerow.kv.internal.codec.Output;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * An event as it is stored, or a version that came without one.
 *
 * @param entry the new version or, for a deletion, {@link KeyValue#absent}
 * @param index with the entry's revision, its {@link Address}
 * @param previous where the version that it replaced lies, until a compaction reaches this event
 * @param before only in the first event of a revision
 */
public record Change(
        KeyValue entry,
        long index,
        @Nullable Address previous,
        int previousLength,
        @Nullable Totals before) {
    private static final int USUAL_OVERHEAD = 128;

    public Bytes key() {
        return entry.key();
    }

    public long revision() {
        return entry.modRevision();
    }

    public Address address() {
        return new Address(revision(), index);
    }

    public boolean isDeletion() {
        return entry.version() == 0;
    }

    byte[] encode() {
        Output out = new Output(USUAL_OVERHEAD + key().length() + entry.value().length());
        out.entry(entry).number(index).flag(previous != null);
        if (previous != null) out.number(previous.revision()).number(previous.index());
        out.number(previousLength).flag(before != null);
        if (before != null) before.writeTo(out);
        return out.take();
    }

    static Change decode(byte[] row) {
        return Layout.decode(
                row,
                in -> new Change(
                        in.entry(),
                        in.number(),
                        in.flag() ? new Address(in.number(), in.number()) : null,
                        in.below(Integer.MAX_VALUE),
                        in.flag() ? Totals.read(in) : null));
    }
}
