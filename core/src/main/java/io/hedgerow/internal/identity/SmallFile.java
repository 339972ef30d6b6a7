package io.hedgerow.internal.identity;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.wire.Checksums;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A file that is read and replaced whole, and ends in a CRC32C. */
public final class SmallFile {
    private static final int MAX_BYTES = 64 << 20;

    private SmallFile() {}

    /** Replaces the file atomically. That is durable once the directory has been synced. */
    public static void write(Disk disk, String name, Encoder content) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(content.size() + Integer.BYTES);
        bytes.put(content.array(), 0, content.size()).putInt(Checksums.crc32c(content.array(), 0, content.size()));
        try (DiskFile part = disk.create(name + ".part")) {
            part.write(bytes.flip(), 0);
            part.sync();
        }
        disk.rename(name + ".part", name);
    }

    /** The content, or null if it is damaged. */
    public static @Nullable Decoder read(Disk disk, String name) throws IOException {
        try (DiskFile file = disk.open(name)) {
            if (file.size() < Integer.BYTES || file.size() > MAX_BYTES) return null;
            ByteBuffer bytes = ByteBuffer.allocate((int) file.size());
            file.read(bytes, 0);
            int end = bytes.capacity() - Integer.BYTES;
            return bytes.getInt(end) == Checksums.crc32c(bytes.array(), 0, end)
                    ? new Decoder(bytes.slice(0, end))
                    : null;
        }
    }
}
