package io.hedgerow.server.http;

import io.hedgerow.server.memory.Pool;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Gathers the pieces of a request, within the memory that all requests share. One that stalls gives way to others. */
public final class Body {
    private static final byte[] NOTHING = new byte[0];

    /** A client that sends less than this in {@link Pool#PATIENCE_NANOS} has stalled. */
    private static final int PROGRESS_BYTES = 16 * 1024;

    private final Exchange exchange;
    private final Pool.Share share;
    private byte[] bytes = NOTHING;
    private int length;

    public Body(Exchange exchange) {
        this.exchange = exchange;
        share = exchange.memory().requests().open();
    }

    /** Moves bytes here, unless there is no room. The body will not grow beyond {@code longest}. */
    public boolean append(ByteBuf source, int count, int longest) {
        if (length + count > bytes.length) {
            int capacity = Math.max(length + count, Math.min(longest, 2 * bytes.length));
            if (!share.tryTake((long) capacity - bytes.length)) return false;
            bytes = Arrays.copyOf(bytes, capacity);
        }
        if (length == 0 || (length + count) / PROGRESS_BYTES > length / PROGRESS_BYTES) progressed();
        source.readBytes(bytes, length, count);
        length += count;
        return true;
    }

    private void progressed() {
        exchange.stopAwaitingClient();
        share.awaitClient(exchange::cancelSoon);
    }

    public int length() {
        return length;
    }

    /** Hands over what was gathered, and gives back its memory. Every body must end with this. */
    public ByteBuffer take() {
        ByteBuffer taken = ByteBuffer.wrap(bytes, 0, length);
        share.stopAwaiting();
        if (bytes.length > 0) share.giveBack(bytes.length);
        bytes = NOTHING;
        length = 0;
        return taken;
    }
}
