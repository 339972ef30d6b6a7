package io.hedgerow.internal.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import org.junit.jupiter.api.Test;

class SendBufferTest {
    private final SendBuffer buffer = new SendBuffer();

    @Test
    void aSendThatHasNotLeftIsNeverOverwritten() {
        ByteBuf waiting = copy(1, 2, 3);
        ByteBuf rest = waiting.skipBytes(1).readRetainedSlice(2); // as TLS may take a part
        waiting.release();

        ByteBuf next = copy(4, 5, 6);
        assertThat(ByteBufUtil.getBytes(rest)).containsExactly(2, 3);
        assertThat(ByteBufUtil.getBytes(next)).containsExactly(4, 5, 6);
        next.release();
        rest.release();

        ByteBuf later = copy(7);
        assertThat(later).isSameAs(waiting);
        assertThat(ByteBufUtil.getBytes(later)).containsExactly(7);
    }

    private ByteBuf copy(int... values) {
        byte[] bytes = new byte[values.length + 1];
        for (int index = 0; index < values.length; index++) bytes[index + 1] = (byte) values[index];
        return buffer.copy(bytes, 1, values.length, ByteBufAllocator.DEFAULT);
    }
}
