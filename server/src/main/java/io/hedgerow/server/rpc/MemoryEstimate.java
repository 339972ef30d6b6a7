package io.hedgerow.server.rpc;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The memory that a request will need, worked out from its bytes before anything is built from them. Two bytes can stand
 * for an object of a hundred, so its length alone says little.
 *
 * @param whileParsed bytes, until it has been handed to the store
 * @param untilAnswered bytes, from then on
 */
record MemoryEstimate(long whileParsed, long untilAnswered) {
    private static final int CALL_BYTES = 1024;
    private static final int PROTO_COPIES = 3;
    private static final int JSON_COPIES = 4;
    private static final int PARSED_BYTES_PER_PROTO_FIELD = 128;
    private static final int PARSED_BYTES_PER_JSON_FIELD = 200;
    private static final int KEPT_BYTES_PER_FIELD = 32;

    /** A message this short is light whatever it holds, so its fields are guessed and not counted. */
    private static final int SHORT_BYTES = 4096;

    private static final int USUAL_BYTES_PER_FIELD = 16;

    /** Protobuf's parser refuses what is deeper. */
    private static final int DEEPEST = 100;

    static MemoryEstimate ofProto(ByteBuffer message, Message prototype) {
        long length = message.remaining();
        long fields = length <= SHORT_BYTES ? length / USUAL_BYTES_PER_FIELD : countFields(message, prototype);
        return of(length, PROTO_COPIES * length + PARSED_BYTES_PER_PROTO_FIELD * fields, fields);
    }

    static MemoryEstimate ofJson(ByteBuffer text) {
        long fields = 0;
        boolean inString = false;
        for (int index = text.position(); index < text.limit(); index++) {
            byte next = text.get(index);
            if (next == '"') inString = !inString;
            else if (next == '\\') index++;
            else if (!inString && (next == ',' || next == '{' || next == '[')) fields++;
        }
        long length = text.remaining();
        return of(length / 4 * 3, JSON_COPIES * length + PARSED_BYTES_PER_JSON_FIELD * fields, fields);
    }

    private static MemoryEstimate of(long payload, long whileParsed, long fields) {
        return new MemoryEstimate(whileParsed, CALL_BYTES + payload + KEPT_BYTES_PER_FIELD * fields);
    }

    private static long countFields(ByteBuffer message, Message prototype) {
        try {
            return countFields(CodedInputStream.newInstance(message.duplicate()), prototype.getDescriptorForType(), 0);
        } catch (IOException malformed) {
            throw Code.INTERNAL.because("hedgerow: malformed request: " + malformed.getMessage());
        }
    }

    private static long countFields(CodedInputStream in, Descriptor type, int depth) throws IOException {
        long fields = 0;
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
            boolean delimited = WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED;
            fields++;
            if (delimited && field != null && field.getType() == FieldDescriptor.Type.MESSAGE && depth < DEEPEST) {
                int outer = in.pushLimit(in.readRawVarint32());
                fields += countFields(in, field.getMessageType(), depth + 1);
                in.popLimit(outer);
            } else if (delimited && field != null && field.isPackable()) {
                int length = in.readRawVarint32();
                in.skipRawBytes(length);
                fields += length / USUAL_BYTES_PER_FIELD;
            } else if (!in.skipField(tag)) {
                throw new IOException("a group ends that never began");
            }
        }
        return fields;
    }
}
