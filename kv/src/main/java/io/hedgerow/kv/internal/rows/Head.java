package io.hedgerow.kv.internal.rows;

import io.hedgerow.kv.internal.codec.Output;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyValue;

/**
 * A version of a key, as the indexes know it: all but its value.
 *
 * @param bare the entry, with an empty value
 * @param index with the entry's revision, its {@link Address}
 * @param hash the whole entry's part in the digest
 */
public record Head(KeyValue bare, long index, int valueLength, long hash) {
    public Bytes key() {
        return bare.key();
    }

    public Address address() {
        return new Address(bare.modRevision(), index);
    }

    byte[] encode() {
        Output out = new Output()
                .number(bare.createRevision())
                .number(bare.modRevision())
                .number(bare.version());
        return out.number(bare.lease())
                .number(index)
                .number(valueLength)
                .word(hash)
                .take();
    }

    static Head decode(Bytes key, byte[] row) {
        return Layout.decode(
                row,
                in -> new Head(
                        new KeyValue(key, Bytes.EMPTY, in.number(), in.number(), in.number(), in.number()),
                        in.number(),
                        in.below(Integer.MAX_VALUE),
                        in.word()));
    }
}
