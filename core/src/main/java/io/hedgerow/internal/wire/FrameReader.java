package io.hedgerow.internal.wire;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Cuts a stream into frames, each of which follows its length in four bytes. */
public final class FrameReader {
    private final int keptBytes;
    private Encoder partial = new Encoder();

    public FrameReader() {
        this(64 << 10);
    }

    /** The buffer for a frame of up to {@code keptBytes} is used again, and a larger one given back. */
    public FrameReader(int keptBytes) {
        this.keptBytes = keptBytes;
    }

    /**
     * Takes bytes up to the end of the next frame. Memory grows with what arrives, never with what a length claims.
     *
     * @return the frame, valid until the next call; or null if the bytes ran out first
     * @throws MalformedException if a length is not from 1 to {@code maxBytes}
     */
    public @Nullable ByteBuffer next(ByteBuffer bytes, int maxBytes) {
        if (partial.size() == 0 && bytes.remaining() >= Integer.BYTES) {
            int length = checked(bytes.getInt(bytes.position()), maxBytes);
            int start = bytes.position() + Integer.BYTES;
            if (bytes.limit() - start >= length)
                return bytes.position(start + length).slice(start, length);
        }
        if (!fillTo(Integer.BYTES, bytes)) return null;
        int length = checked(ByteBuffer.wrap(partial.array()).getInt(0), maxBytes);
        if (!fillTo(Integer.BYTES + length, bytes)) return null;
        ByteBuffer frame = ByteBuffer.wrap(partial.array(), Integer.BYTES, length);
        if (length > keptBytes) partial = new Encoder();
        else partial.clear();
        return frame;
    }

    /** How much of an unfinished frame is held. */
    public int heldBytes() {
        return partial.size();
    }

    /** See {@link Encoder#shrink}. */
    public void shrink() {
        partial.shrink();
    }

    private boolean fillTo(int size, ByteBuffer bytes) {
        if (partial.size() < size) partial.raw(bytes, Math.min(bytes.remaining(), size - partial.size()));
        return partial.size() >= size;
    }

    private static int checked(int length, int maxBytes) {
        if (length >= 1 && length <= maxBytes) return length;
        throw new MalformedException("a frame's length is " + length + ", not 1 to " + maxBytes);
    }
}
