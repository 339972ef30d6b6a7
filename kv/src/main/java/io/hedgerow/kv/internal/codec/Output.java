package io.hedgerow.kv.internal.codec;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes the values that {@link Input} reads. Numbers take seven bits a byte, lowest first. */
public final class Output {
    private static final int LONGEST_NUMBER = 10;

    private ByteBuffer buffer;

    public Output() {
        this(64);
    }

    public Output(int expectedBytes) {
        buffer = ByteBuffer.allocate(expectedBytes);
    }

    public Output number(long value) {
        reserve(LONGEST_NUMBER);
        long rest = value;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) buffer.put((byte) (rest | 0x80));
        buffer.put((byte) rest);
        return this;
    }

    /** A number in eight bytes. */
    public Output word(long value) {
        reserve(Long.BYTES);
        buffer.putLong(value);
        return this;
    }

    public Output flag(boolean value) {
        return number(value ? 1 : 0);
    }

    @SuppressWarnings("EnumOrdinal") // each enum that is written says that its order is fixed
    public Output constant(Enum<?> value) {
        return number(value.ordinal());
    }

    public Output bytes(Bytes value) {
        number(value.length()).reserve(value.length());
        value.writeTo(buffer);
        return this;
    }

    public Output range(KeyRange range) {
        Bytes end = range.end();
        bytes(range.start()).flag(range.isSingleKey());
        if (range.isSingleKey()) return this;
        return end == null ? flag(false) : flag(true).bytes(end);
    }

    public Output entry(KeyValue entry) {
        bytes(entry.key()).bytes(entry.value());
        return number(entry.createRevision())
                .number(entry.modRevision())
                .number(entry.version())
                .number(entry.lease());
    }

    public Output optionalEntry(@Nullable KeyValue entry) {
        return entry == null ? flag(false) : flag(true).entry(entry);
    }

    public Output lease(Lease lease) {
        return number(lease.id()).number(lease.timeToLive().toMillis());
    }

    public <T> Output list(List<T> items, BiConsumer<Output, T> writer) {
        number(items.size());
        for (T item : items) writer.accept(this, item);
        return this;
    }

    public int size() {
        return buffer.position();
    }

    /** Returns what was written, and starts afresh. */
    public byte[] take() {
        byte[] written = Arrays.copyOf(buffer.array(), buffer.position());
        buffer.clear();
        return written;
    }

    private void reserve(int length) {
        if (buffer.remaining() >= length) return;
        long wanted = Math.max(2L * buffer.capacity(), buffer.position() + 64L + length);
        buffer = ByteBuffer.allocate(Math.toIntExact(wanted)).put(buffer.flip());
    }
}
