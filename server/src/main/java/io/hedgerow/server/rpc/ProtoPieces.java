package io.hedgerow.server.rpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;

/** A reply in protocol buffers' encoding. */
final class ProtoPieces extends Pieces {
    ProtoPieces(byte[] prefix, Reply reply) {
        push(() -> write(prefix), () -> value(reply));
    }

    @Override
    void whole(Message message) {
        write(message.toByteArray());
    }

    @Override
    List<Runnable> message(List<Runnable> fields) {
        return fields;
    }

    @Override
    void scalar(Message alone) {
        whole(alone);
    }

    @Override
    void field(FieldDescriptor field, Iterator<Reply> values) {
        push(map(values, value -> () -> {
            write(heading(field.getNumber(), value.size()));
            value(value);
        }));
    }

    @Override
    void blob(Iterator<ByteString> slices) {
        push(map(slices, slice -> () -> write(slice.toByteArray())));
    }

    private static byte[] heading(int number, long length) {
        byte[] bytes =
                new byte[CodedOutputStream.computeTagSize(number) + CodedOutputStream.computeUInt64SizeNoTag(length)];
        try {
            CodedOutputStream out = CodedOutputStream.newInstance(bytes);
            out.writeTag(number, WireFormat.WIRETYPE_LENGTH_DELIMITED);
            out.writeUInt64NoTag(length);
            return bytes;
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }
}
