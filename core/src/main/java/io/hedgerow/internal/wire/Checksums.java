package io.hedgerow.internal.wire;

import java.util.zip.CRC32C;

/** The checksum that guards stored records and small files. */
public final class Checksums {
    private Checksums() {}

    public static int crc32c(byte[] bytes, int from, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, length);
        return (int) crc.getValue();
    }
}
