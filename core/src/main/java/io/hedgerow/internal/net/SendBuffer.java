package io.hedgerow.internal.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;

/**
 * Copies what a loop's connections send into memory that a socket can read. Most sends are short and leave at once, so one
 * buffer serves them in turn, and spares each a visit to the allocator. It belongs to the loop.
 */
final class SendBuffer {
    private static final int REUSED_BYTES = 4096;

    /** The garbage collector frees it. Its second reference, if it has one, is that of a send which has not left yet. */
    private final ByteBuf reused = Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(REUSED_BYTES));

    /** The caller must release the copy, as a write to a channel does. */
    ByteBuf copy(byte[] bytes, int offset, int length, ByteBufAllocator allocator) {
        boolean reuses = length <= REUSED_BYTES && reused.refCnt() == 1;
        return (reuses ? reused.clear().retain() : allocator.ioBuffer(length)).writeBytes(bytes, offset, length);
    }
}
