package io.hedgerow.server.etcd;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.proto.KeyValue;

/** Converts the values that several services share between the store's types and etcd's. */
public final class Messages {
    private static final ByteString NO_UPPER_BOUND = ByteString.copyFrom(new byte[1]);

    /** Longer bytes are shared with their entry, which never changes them. */
    private static final int LONGEST_COPIED = 256;

    private Messages() {}

    static Bytes bytes(ByteString bytes) {
        return Bytes.read(bytes.asReadOnlyByteBuffer(), bytes.size());
    }

    static ByteString bytes(Bytes bytes) {
        return bytes.length() <= LONGEST_COPIED
                ? ByteString.copyFrom(bytes.asBuffer())
                : UnsafeByteOperations.unsafeWrap(bytes.asBuffer());
    }

    static KeyRange range(ByteString key, ByteString end) {
        if (end.isEmpty()) return KeyRange.key(bytes(key));
        return new KeyRange(bytes(key), end.equals(NO_UPPER_BOUND) ? null : bytes(end));
    }

    /** A range's {@code key}. No key is empty, so the least possible one stands for an empty start. */
    public static ByteString keyOf(KeyRange range) {
        return range.start().isEmpty() && !range.isSingleKey() ? NO_UPPER_BOUND : bytes(range.start());
    }

    /** A range's {@code range_end}. */
    public static ByteString endOf(KeyRange range) {
        Bytes end = range.end();
        if (range.isSingleKey()) return ByteString.EMPTY;
        return end == null ? NO_UPPER_BOUND : bytes(end);
    }

    static KeyValue entry(io.hedgerow.kv.model.KeyValue entry) {
        return KeyValue.newBuilder()
                .setKey(bytes(entry.key()))
                .setValue(bytes(entry.value()))
                .setCreateRevision(entry.createRevision())
                .setModRevision(entry.modRevision())
                .setVersion(entry.version())
                .setLease(entry.lease())
                .build();
    }

    static io.hedgerow.kv.model.KeyValue entry(KeyValue entry) {
        return new io.hedgerow.kv.model.KeyValue(
                bytes(entry.getKey()),
                bytes(entry.getValue()),
                entry.getCreateRevision(),
                entry.getModRevision(),
                entry.getVersion(),
                entry.getLease());
    }
}
