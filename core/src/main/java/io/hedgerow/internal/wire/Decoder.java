package io.hedgerow.internal.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Reads what {@link Encoder} wrote. Input is not trusted: every method throws {@link MalformedException} on bad bytes,
 * and a length is checked against what remains before anything is allocated.
 */
public final class Decoder {
    private final ByteBuffer in;

    /** Reads from the buffer's position to its limit, moving the position. */
    public Decoder(ByteBuffer in) {
        this.in = in;
    }

    public Decoder(byte[] in) {
        this(ByteBuffer.wrap(in));
    }

    public int u8() {
        require(1);
        return in.get() & 0xFF;
    }

    public boolean bool() {
        return u8() != 0;
    }

    public int i32() {
        require(Integer.BYTES);
        return in.getInt();
    }

    public long i64() {
        require(Long.BYTES);
        return in.getLong();
    }

    public long varint() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = u8();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) return value;
        }
        throw new MalformedException("a number runs past ten bytes");
    }

    /** A count of bytes, or of items of at least one byte, that are still to come. */
    public int length() {
        long length = varint();
        require(length);
        return (int) length;
    }

    public byte[] bytes() {
        return raw(length());
    }

    public byte[] raw(int length) {
        require(length);
        byte[] value = new byte[length];
        in.get(value);
        return value;
    }

    public String string() {
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    public <T> List<T> list(Function<Decoder, T> reader) {
        int count = length();
        if (count == 0) return List.of();
        if (count == 1) return List.of(reader.apply(this));
        List<T> items = new ArrayList<>();
        while (items.size() < count) items.add(reader.apply(this));
        return List.copyOf(items);
    }

    public List<Long> ids() {
        return list(Decoder::i64);
    }

    /** One of the options, by a byte that holds its index. */
    public <T> T choice(List<T> options) {
        int index = u8();
        if (index >= options.size()) throw new MalformedException("choice " + index + " is not one of " + options);
        return options.get(index);
    }

    /** A decoder of the next bytes, which this one moves past. Nothing is copied. */
    public Decoder slice(int length) {
        require(length);
        int start = in.position();
        return new Decoder(in.position(start + length).slice(start, length));
    }

    /** Appends all that is left. */
    public void drainTo(Encoder out) {
        out.raw(in, in.remaining());
    }

    public int remaining() {
        return in.remaining();
    }

    private void require(long length) {
        if (length < 0 || length > in.remaining()) {
            throw new MalformedException(
                    "a field of " + length + " bytes does not fit in the " + in.remaining() + " left");
        }
    }
}
