package io.hedgerow.internal.wal;

import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.wire.Checksums;
import io.hedgerow.internal.wire.UnknownFormatException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The start of a segment's file. It has a sector to itself, so rewriting it is atomic and puts no record at risk.
 *
 * @param capacity the file's size when it was allocated
 * @param syncedBefore every record below this number has been synced
 * @param closed whether whatever the file holds from {@code syncedBefore} on was dropped by a recovery
 */
record FileHeader(int capacity, long syncedBefore, boolean closed) {
    /** Where the records start. */
    static final int BYTES = 512;

    static final int VERSION = 1;

    private static final long MAGIC = 0x4865_6467_654C_6F67L; // "HedgeLog"
    private static final int USED_BYTES = 33;

    /**
     * Returns null if the header is damaged. The version has a checksum of its own, which every later format will
     * keep, so that damage is never taken for a newer format, or the reverse.
     *
     * @throws IOException if the file has another format
     */
    static @Nullable FileHeader read(DiskFile file, String description) throws IOException {
        if (file.size() < BYTES) return null;
        ByteBuffer in = ByteBuffer.allocate(USED_BYTES);
        file.read(in, 0);
        if (in.getLong(0) != MAGIC || in.getInt(12) != Checksums.crc32c(in.array(), 0, 12)) return null;
        if (in.getInt(8) != VERSION) throw new UnknownFormatException(description, in.getInt(8), VERSION);
        if (in.getInt(29) != Checksums.crc32c(in.array(), 16, 13)) return null;
        return new FileHeader(in.getInt(16), in.getLong(20), in.get(28) != 0);
    }

    void write(DiskFile file) throws IOException {
        ByteBuffer out = ByteBuffer.allocate(USED_BYTES).putLong(MAGIC).putInt(VERSION);
        out.putInt(Checksums.crc32c(out.array(), 0, 12));
        out.putInt(capacity).putLong(syncedBefore).put((byte) (closed ? 1 : 0));
        out.putInt(Checksums.crc32c(out.array(), 16, 13));
        file.write(out.flip(), 0);
    }
}
