package io.hedgerow.typed;

import io.hedgerow.typed.Kinds.Kind;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a typed machine's records and replies. Immutable.
 *
 * <pre>
 * record: length of the kind's name (1) | name | the codec's bytes
 * reply:  0 | the codec's bytes;  or 1 alone, if the command was not understood
 * </pre>
 */
record Messages(Kinds kinds, Codec codec) {
    private static final int ANSWERED = 0;
    private static final int NOT_UNDERSTOOD = 1;

    /** Bytes that are not a record which this code knows. */
    static final class Unreadable extends Exception {
        private static final long serialVersionUID = 1;

        Unreadable(String why, @Nullable Throwable cause) {
            super(why, cause);
        }
    }

    byte[] encode(Object record) {
        Kind kind = kinds.of(record);
        byte[] name = kind.name().getBytes(StandardCharsets.UTF_8);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(name.length);
        out.writeBytes(name);
        return write(record, kind.type(), out);
    }

    /** The name of the kind that the bytes claim to be. */
    static String nameIn(byte[] bytes) {
        if (bytes.length == 0) return "";
        return new String(bytes, 1, Math.min(bytes[0] & 0xFF, bytes.length - 1), StandardCharsets.UTF_8);
    }

    Object decode(byte[] bytes) throws Unreadable {
        Kind kind = kinds.named(nameIn(bytes));
        if (kind == null) throw new Unreadable("this code has no record named '" + nameIn(bytes) + "'", null);
        Object record = read(kind.type(), bytes, 1 + (bytes[0] & 0xFF));
        if (record == null) throw new Unreadable("a " + kind.name() + " is null", null);
        return record;
    }

    byte[] encodeReply(Object request, @Nullable Object reply) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(ANSWERED);
        return write(reply, replyTypeOf(request), out);
    }

    /** It gives no reason, since replicas that run different releases must answer alike. */
    static byte[] notUnderstood() {
        return new byte[] {NOT_UNDERSTOOD};
    }

    static boolean wasUnderstood(byte[] reply) {
        return reply.length > 0 && reply[0] == ANSWERED;
    }

    @Nullable
    Object decodeReply(Object request, byte[] reply) throws Unreadable {
        return read(replyTypeOf(request), reply, 1);
    }

    private Type replyTypeOf(Object request) {
        return Objects.requireNonNull(kinds.of(request).reply());
    }

    private byte[] write(@Nullable Object value, Type type, ByteArrayOutputStream out) {
        try {
            codec.write(value, type, out);
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot encode a " + type.getTypeName() + ": " + e.getMessage(), e);
        }
        return out.toByteArray();
    }

    private @Nullable Object read(Type type, byte[] bytes, int start) throws Unreadable {
        try {
            return codec.read(type, new ByteArrayInputStream(bytes, start, bytes.length - start));
        } catch (IOException e) {
            // An Error says nothing about the bytes, and another replica may read them well.
            for (Throwable cause = e.getCause(); cause != null; cause = cause.getCause()) {
                if (cause instanceof Error error) throw error;
            }
            throw new Unreadable("cannot decode a " + type.getTypeName() + ": " + e.getMessage(), e);
        }
    }
}
