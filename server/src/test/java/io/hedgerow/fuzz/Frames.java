package io.hedgerow.fuzz;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A stream of frames as {@link Pieces}: each is the error in a frame's length, and then the frame. */
final class Frames {
    private Frames() {}

    static List<byte[]> toPieces(byte[] stream) {
        List<byte[]> pieces = new ArrayList<>();
        for (Decoder in = new Decoder(stream); in.remaining() > 0; ) pieces.add(piece(in.raw(in.i32())));
        return pieces;
    }

    static byte[] piece(byte[] frame) {
        return new Encoder().i32(0).raw(frame, 0, frame.length).toByteArray();
    }

    static byte[] toWire(byte[] piece) {
        ByteBuffer frame = ByteBuffer.wrap(Pieces.padded(piece, Integer.BYTES));
        return frame.putInt(0, frame.getInt(0) ^ (frame.capacity() - Integer.BYTES))
                .array();
    }
}
