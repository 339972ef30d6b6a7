package io.hedgerow.compatibility;

import static io.hedgerow.compatibility.Members.GROUP;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.wire.Decoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;

/** One frame between members, read just far enough to tell what it is about. */
final class PeerFrame {
    static final int PONG = 2;
    static final int GROUP = 3;
    static final int RECALL = 5;
    static final int MARK = 6;
    static final int NODE = 7;

    private final byte[] bytes;

    private PeerFrame(byte[] bytes) {
        this.bytes = bytes;
    }

    static List<PeerFrame> allIn(byte[] stream) throws IOException {
        return Frames.of(stream).stream().map(PeerFrame::new).toList();
    }

    ByteBuffer bytes() {
        return ByteBuffer.wrap(bytes);
    }

    int kind() {
        return bytes[Integer.BYTES];
    }

    /** The id of a group, or the number of a topic. */
    long subject() {
        return body().varint();
    }

    boolean is(Message message) {
        if (kind() != GROUP) return false;
        Decoder in = body();
        in.varint();
        return in.choice(Message.ALL) == message;
    }

    /** The fields of a group's message, in hexadecimal, without the sender's prefix and checksum. */
    String fields() {
        Decoder in = body();
        in.varint();
        if (in.choice(Message.ALL) != Message.WITNESS_GRANT) {
            in.varint();
            in.i64();
        }
        return HexFormat.of().formatHex(in.raw(in.remaining()));
    }

    boolean holds(String text) {
        return new String(bytes, ISO_8859_1).contains(text);
    }

    private Decoder body() {
        return new Decoder(bytes().position(Integer.BYTES + 1));
    }
}
