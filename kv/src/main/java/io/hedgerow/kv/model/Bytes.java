package io.hedgerow.kv.model;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/** An immutable string of bytes, ordered as unsigned numbers from the left. */
public final class Bytes implements Comparable<Bytes> {
    public static final Bytes EMPTY = new Bytes(new byte[0]);

    private final byte[] data;

    private Bytes(byte[] data) {
        this.data = data;
    }

    /** The text in UTF-8. */
    public static Bytes of(String text) {
        return new Bytes(text.getBytes(StandardCharsets.UTF_8));
    }

    public static Bytes copyOf(byte[] data) {
        return new Bytes(data.clone());
    }

    /** Takes the next {@code length} bytes of the buffer. */
    public static Bytes read(ByteBuffer source, int length) {
        if (length == 0) return EMPTY;
        byte[] data = new byte[length];
        source.get(data);
        return new Bytes(data);
    }

    public int length() {
        return data.length;
    }

    public boolean isEmpty() {
        return data.length == 0;
    }

    public byte get(int index) {
        return data[index];
    }

    /** How many leading bytes the two have in common. */
    public int commonPrefixLength(Bytes other) {
        int mismatch = Arrays.mismatch(data, other.data);
        return mismatch < 0 ? data.length : mismatch;
    }

    public byte[] toArray() {
        return data.clone();
    }

    /** A read-only view, with no copy. */
    public ByteBuffer asBuffer() {
        return ByteBuffer.wrap(data).asReadOnlyBuffer();
    }

    public void writeTo(ByteBuffer target) {
        target.put(data);
    }

    public void addTo(Checksum checksum) {
        checksum.update(data, 0, data.length);
    }

    public Bytes concat(Bytes suffix) {
        byte[] joined = Arrays.copyOf(data, data.length + suffix.data.length);
        System.arraycopy(suffix.data, 0, joined, data.length, suffix.data.length);
        return new Bytes(joined);
    }

    /** The least string above this one. */
    Bytes successor() {
        return new Bytes(Arrays.copyOf(data, data.length + 1));
    }

    boolean isSuccessorOf(Bytes other) {
        int length = other.data.length;
        return data.length == length + 1 && data[length] == 0 && Arrays.equals(data, 0, length, other.data, 0, length);
    }

    /** The least string above all that start with this one, if there is any. */
    @Nullable
    Bytes endOfPrefix() {
        for (int last = data.length - 1; last >= 0; last--) {
            if (data[last] != (byte) 0xff) {
                byte[] end = Arrays.copyOf(data, last + 1);
                end[last]++;
                return new Bytes(end);
            }
        }
        return null;
    }

    @Override
    public int compareTo(Bytes other) {
        return Arrays.compareUnsigned(data, other.data);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bytes bytes && Arrays.equals(data, bytes.data);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(data);
    }

    /** The bytes read as UTF-8. */
    @Override
    public String toString() {
        return new String(data, StandardCharsets.UTF_8);
    }
}
