package io.hedgerow.compatibility;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Cuts a stream of either port into frames, each with the four bytes of its length. */
final class Frames {
    private Frames() {}

    static List<byte[]> of(byte[] stream) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(stream));
        List<byte[]> frames = new ArrayList<>();
        while (in.available() > 0) frames.add(next(in));
        return frames;
    }

    static byte[] next(DataInputStream in) throws IOException {
        int length = in.readInt();
        byte[] frame =
                ByteBuffer.allocate(Integer.BYTES + length).putInt(length).array();
        in.readFully(frame, Integer.BYTES, length);
        return frame;
    }
}
