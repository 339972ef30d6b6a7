package io.hedgerow.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FrameReaderTest {
    @Test
    void framesSurviveBeingCutAnywhere() {
        byte[] stream = new Encoder()
                .i32(1)
                .u8(0)
                .i32(6)
                .string("hello")
                .i32(2)
                .string("x")
                .toByteArray();
        for (int step = 1; step <= stream.length; step++) {
            FrameReader reader = new FrameReader();
            List<String> frames = new ArrayList<>();
            for (int at = 0; at < stream.length; at += step) {
                ByteBuffer piece = ByteBuffer.wrap(stream, at, Math.min(step, stream.length - at));
                while (piece.hasRemaining()) {
                    ByteBuffer frame = reader.next(piece, 6);
                    if (frame != null) frames.add(new Decoder(frame).string());
                }
            }
            assertThat(frames).containsExactly("", "hello", "x");
        }
    }

    @Test
    void anImpossibleLengthIsRefusedAtOnce() {
        for (int length : new int[] {0, -1, 7}) {
            assertThatExceptionOfType(MalformedException.class)
                    .isThrownBy(
                            () -> new FrameReader().next(ByteBuffer.allocate(4).putInt(0, length), 6));
        }
    }
}
