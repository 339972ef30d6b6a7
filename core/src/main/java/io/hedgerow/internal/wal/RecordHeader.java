package io.hedgerow.internal.wal;

import io.hedgerow.internal.wire.Checksums;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What precedes each payload. A header counts only in the segment whose salt it bears and at the offset that it was
 * written for, so neither a recycled file's old records nor a user's bytes can pass for one.
 *
 * @param syncedBefore every record below this number had been synced when this one was appended
 */
record RecordHeader(int offset, int payloadChecksum, long number, long syncedBefore, int length, long group, long tag) {
    static final int BYTES = 52;
    static final int ALIGNMENT = 8;
    static final int MAX_PAYLOAD_BYTES = 64 << 20;
    static final int SALT_AT = 8;
    static final int NUMBER_AT = 16;

    /** The space that a record takes, with its header and padding. */
    static int space(int payloadBytes) {
        return (BYTES + payloadBytes + ALIGNMENT - 1) & -ALIGNMENT;
    }

    /** The most records that the first bytes of a segment can hold. */
    static int mostWithin(int bytes) {
        return Math.max(0, (bytes - FileHeader.BYTES) / space(0));
    }

    /** Returns null unless the buffer holds, at {@code index}, an intact header for this salt and file offset. */
    static @Nullable RecordHeader parse(ByteBuffer in, int index, long salt, int offset) {
        if (in.getLong(index + SALT_AT) != salt || in.getInt(index) != ownChecksum(in, index, offset)) return null;
        return new RecordHeader(
                offset,
                in.getInt(index + 4),
                in.getLong(index + NUMBER_AT),
                in.getLong(index + 24),
                in.getInt(index + 32),
                in.getLong(index + 36),
                in.getLong(index + 44));
    }

    void put(ByteBuffer out, long salt) {
        int index = out.position();
        out.putInt(0).putInt(payloadChecksum).putLong(salt).putLong(number).putLong(syncedBefore);
        out.putInt(length).putLong(group).putLong(tag);
        out.putInt(index, ownChecksum(out, index, offset));
    }

    /** Whether it could have been appended to a segment with this first number. A checksum does not show that. */
    boolean isPossible(long first) {
        return length >= 0
                && length <= MAX_PAYLOAD_BYTES
                && end() > offset
                && number >= first
                && number - first <= mostWithin(offset)
                && syncedBefore <= number;
    }

    /** Where the next record starts. */
    int end() {
        return offset + space(length);
    }

    boolean matches(ByteBuffer payload) {
        return payloadChecksum == Checksums.crc32c(payload.array(), payload.arrayOffset() + payload.position(), length);
    }

    private static int ownChecksum(ByteBuffer buffer, int index, int offset) {
        return Checksums.crc32c(buffer.array(), buffer.arrayOffset() + index + Integer.BYTES, BYTES - Integer.BYTES)
                ^ offset;
    }
}
