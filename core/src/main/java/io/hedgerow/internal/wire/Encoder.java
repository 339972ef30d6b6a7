package io.hedgerow.internal.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;

/** A growing buffer that values are appended to. {@link Decoder} reads them back. */
public final class Encoder {
    private static final int WORTH_SHRINKING_BYTES = 64 << 10;

    private byte[] bytes;
    private int size;
    private int mostSinceShrinking;

    public Encoder() {
        this(64);
    }

    public Encoder(int capacity) {
        bytes = new byte[capacity];
    }

    public Encoder u8(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
        return this;
    }

    public Encoder bool(boolean value) {
        return u8(value ? 1 : 0);
    }

    public Encoder i32(int value) {
        reserve(Integer.BYTES);
        size += Integer.BYTES;
        patchI32(size - Integer.BYTES, value);
        return this;
    }

    /** Eight bytes: for ids and other numbers that are rarely small. */
    public Encoder i64(long value) {
        return i32((int) (value >>> 32)).i32((int) value);
    }

    /** Seven bits to a byte, lowest first: for numbers that are usually small. A negative one takes ten bytes. */
    public Encoder varint(long value) {
        reserve(value >>> 7 == 0 ? 1 : 10);
        long rest = value;
        while (rest >>> 7 != 0) {
            bytes[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[size++] = (byte) rest;
        return this;
    }

    /** The bytes, after their length. */
    public Encoder bytes(byte[] value) {
        return varint(value.length).raw(value, 0, value.length);
    }

    public Encoder string(String value) {
        return bytes(value.getBytes(StandardCharsets.UTF_8));
    }

    /** The items, after their count. Each must take at least one byte. */
    public <T> Encoder list(Collection<T> items, BiConsumer<T, Encoder> writer) {
        varint(items.size());
        for (T item : items) writer.accept(item, this);
        return this;
    }

    public Encoder ids(Collection<Long> ids) {
        return list(ids, (id, out) -> out.i64(id));
    }

    /** The bytes alone. */
    public Encoder raw(byte[] value, int offset, int length) {
        reserve(length);
        System.arraycopy(value, offset, bytes, size, length);
        size += length;
        return this;
    }

    /** The next bytes of a buffer, whose position moves past them. */
    public Encoder raw(ByteBuffer from, int length) {
        reserve(length);
        from.get(bytes, size, length);
        size += length;
        return this;
    }

    /** Overwrites four bytes, such as a length that was not known at the time. */
    public void patchI32(int offset, int value) {
        bytes[offset] = (byte) (value >>> 24);
        bytes[offset + 1] = (byte) (value >>> 16);
        bytes[offset + 2] = (byte) (value >>> 8);
        bytes[offset + 3] = (byte) value;
    }

    public int size() {
        return size;
    }

    /** The backing array, valid up to {@link #size} and until the next append. */
    public byte[] array() {
        return bytes;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(bytes, size);
    }

    /** Takes back what was appended since the size was this. */
    public void truncate(int earlierSize) {
        size = earlierSize;
    }

    public void clear() {
        mostSinceShrinking = Math.max(mostSinceShrinking, size);
        size = 0;
    }

    /** Gives back the room that a burst took, if three quarters of it have gone unused since the last call. */
    public void shrink() {
        int needed = Math.max(mostSinceShrinking, size);
        if (bytes.length > WORTH_SHRINKING_BYTES && needed < bytes.length / 4) bytes = Arrays.copyOf(bytes, needed);
        mostSinceShrinking = 0;
    }

    private void reserve(int more) {
        if (more > bytes.length - size) bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
    }
}
