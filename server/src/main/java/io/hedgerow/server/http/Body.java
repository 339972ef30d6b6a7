package io.hedgerow.server.http;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** Gathers the pieces of a request. All bodies share a budget, so many unfinished requests cannot fill the heap. */
public final class Body {
    private static final byte[] NOTHING = new byte[0];
    private static final AtomicLong BUDGET = new AtomicLong(Runtime.getRuntime().maxMemory() / 8);

    private byte[] bytes = NOTHING;
    private int length;

    /** Moves bytes here, unless the budget is spent. */
    public boolean append(ByteBuf source, int count) {
        if (length + count > bytes.length) {
            int capacity = Math.max(length + count, 2 * bytes.length);
            if (BUDGET.addAndGet(bytes.length - (long) capacity) < 0) {
                BUDGET.addAndGet(capacity - (long) bytes.length);
                return false;
            }
            bytes = Arrays.copyOf(bytes, capacity);
        }
        source.readBytes(bytes, length, count);
        length += count;
        return true;
    }

    public int length() {
        return length;
    }

    /** Hands over what was gathered, and returns its share of the budget. Every body must end with this. */
    public ByteBuffer take() {
        ByteBuffer taken = ByteBuffer.wrap(bytes, 0, length);
        if (bytes.length > 0) BUDGET.addAndGet(bytes.length);
        bytes = NOTHING;
        length = 0;
        return taken;
    }
}
