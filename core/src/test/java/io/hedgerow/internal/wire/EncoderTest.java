package io.hedgerow.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class EncoderTest {
    private static final int BURST_BYTES = 8 << 20;

    private final Encoder buffer = new Encoder();

    @Test
    void theRoomOfABurstIsGivenBackWhileLighterUseGoesOn() {
        use(BURST_BYTES);
        buffer.shrink();
        use(1000);
        buffer.shrink();

        assertThat(buffer.array().length).isEqualTo(1000);
    }

    @Test
    void roomThatIsStillNeededNowAndThenIsKept() {
        use(BURST_BYTES);
        byte[] grown = buffer.array();
        for (int round = 0; round < 3; round++) {
            use(BURST_BYTES / 2);
            use(1000);
            buffer.shrink();
        }

        assertThat(buffer.array() == grown).isTrue();
    }

    @Test
    void shrinkingKeepsWhatIsHeldAndAppendingGoesOn() {
        use(BURST_BYTES);
        buffer.shrink();
        buffer.string("before").shrink();
        assertThat(buffer.array().length).isEqualTo(buffer.size());

        Decoder in = new Decoder(buffer.string("after").toByteArray());
        assertThat(in.string()).isEqualTo("before");
        assertThat(in.string()).isEqualTo("after");
    }

    private void use(int bytes) {
        buffer.raw(new byte[bytes], 0, bytes).clear();
    }
}
