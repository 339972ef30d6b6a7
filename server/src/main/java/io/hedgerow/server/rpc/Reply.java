package io.hedgerow.server.rpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import java.util.function.Function;

/** A response, or a part of one. It may be far larger than the heap has room for, since it is encoded as it is sent. */
public sealed interface Reply {
    /** Its length in protocol buffers' encoding. */
    long size();

    static Reply of(Message message) {
        return new Whole(message);
    }

    /**
     * A message with one more field, whose values are made only when they are needed: once now, for the size, and again
     * as they are sent.
     *
     * @param number of a field of messages or of bytes that {@code rest} leaves unset
     */
    static <T> Reply listing(Message rest, int number, Iterable<T> items, Function<T, Reply> conversion) {
        Iterable<Reply> values = () -> Pieces.map(items.iterator(), conversion);
        long size = rest.getSerializedSize();
        for (Reply value : values) {
            size += CodedOutputStream.computeTagSize(number)
                    + CodedOutputStream.computeUInt64SizeNoTag(value.size())
                    + value.size();
        }
        return new Listing(rest, rest.getDescriptorForType().findFieldByNumber(number), values, size);
    }

    record Whole(Message message) implements Reply {
        @Override
        public long size() {
            return message.getSerializedSize();
        }
    }

    record Blob(ByteString bytes) implements Reply {
        @Override
        public long size() {
            return bytes.size();
        }
    }

    record Listing(Message rest, FieldDescriptor field, Iterable<Reply> values, long size) implements Reply {}
}
