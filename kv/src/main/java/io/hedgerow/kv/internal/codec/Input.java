package io.hedgerow.kv.internal.codec;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the values that {@link Output} writes. Anything else is refused as malformed. */
public final class Input {
    private final ByteBuffer buffer;

    public Input(ByteBuffer buffer) {
        this.buffer = buffer;
    }

    public boolean hasMore() {
        return buffer.hasRemaining();
    }

    public long number() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE && buffer.hasRemaining(); shift += 7) {
            byte next = buffer.get();
            value |= (next & 0x7fL) << shift;
            if (next >= 0) return value;
        }
        throw malformed();
    }

    /** The last eight bytes, if exactly those are left. */
    public OptionalLong lastWord() {
        return buffer.remaining() == Long.BYTES ? OptionalLong.of(buffer.getLong()) : OptionalLong.empty();
    }

    /** A number from zero up to but not including the bound. */
    public int below(int bound) {
        long value = number();
        if (value < 0 || value >= bound) throw malformed();
        return (int) value;
    }

    public long word() {
        if (buffer.remaining() < Long.BYTES) throw malformed();
        return buffer.getLong();
    }

    public boolean flag() {
        return below(2) == 1;
    }

    public <E> E constant(E[] constants) {
        return constants[below(constants.length)];
    }

    public Bytes bytes() {
        return Bytes.read(buffer, length());
    }

    public KeyRange range() {
        Bytes start = bytes();
        return flag() ? KeyRange.key(start) : new KeyRange(start, flag() ? bytes() : null);
    }

    public KeyValue entry() {
        return new KeyValue(bytes(), bytes(), number(), number(), number(), number());
    }

    @Nullable
    public KeyValue optionalEntry() {
        return flag() ? entry() : null;
    }

    public Lease lease() {
        return new Lease(number(), Duration.ofMillis(number()));
    }

    public <T> List<T> list(Function<Input, T> reader) {
        List<T> items = new ArrayList<>();
        for (int left = length(); left > 0; left--) items.add(reader.apply(this));
        return items;
    }

    private int length() {
        int length = below(Integer.MAX_VALUE);
        if (length > buffer.remaining()) throw malformed();
        return length;
    }

    public static StoreException malformed() {
        return new StoreException(Reason.MALFORMED);
    }
}
