package io.hedgerow.internal.history;

import io.hedgerow.internal.wire.Decoder;
import java.nio.ByteBuffer;

/**
 * Reads the body of a batch of users' commands. It is a count of four bytes and then, for each command, the index of its
 * state machine in one byte, its length and its bytes.
 */
public final class CommandList {
    /** Receives each command of a body in turn. */
    public interface Visitor {
        void command(int index, int machine, ByteBuffer command);
    }

    private CommandList() {}

    public static int count(byte[] body) {
        return new Decoder(body).i32();
    }

    public static void forEach(byte[] body, Visitor visitor) {
        ByteBuffer bytes = ByteBuffer.wrap(body).asReadOnlyBuffer();
        Decoder in = new Decoder(bytes);
        int count = in.i32();
        for (int index = 0; index < count; index++) {
            int machine = in.u8();
            int length = in.length();
            int start = bytes.position();
            bytes.position(start + length);
            visitor.command(index, machine, bytes.slice(start, length));
        }
    }
}
