package io.hedgerow.rocksdb;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.Folder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32C;

/**
 * RocksDB's list of its data files, which it appends to and so must be copied. RocksDB takes a last record that is cut
 * short for the mark of a crash, and opens the state before it. A damaged length looks the same, and would lose rows in
 * silence. So each copy checks that every byte belongs to a whole record.
 */
final class Manifest {
    static final String PREFIX = "MANIFEST-";

    // RocksDB's log format: blocks of records, each a masked checksum, a length and a type before its bytes.
    private static final int BLOCK_BYTES = 32 << 10;
    private static final int HEADER_BYTES = 7;
    private static final int LENGTH_AT = 4;
    private static final int TYPE_AT = 6;
    private static final int MASK_ROTATION = 15;
    private static final int MASK_DELTA = 0xa282ead8;

    private Manifest() {}

    /** Copies the first bytes of a manifest, and makes it the target's current one. */
    static void copy(Folder source, String name, long length, Folder target) throws IOException {
        try (InputStream in = source.read(name);
                OutputStream out = target.create(name)) {
            for (long left = length; left > 0; left -= BLOCK_BYTES) {
                int wanted = (int) Math.min(left, BLOCK_BYTES);
                byte[] block = in.readNBytes(wanted);
                if (block.length < wanted || !holdsWholeRecords(block)) {
                    throw new DamagedStateException("RocksDB's " + name + " is damaged", null);
                }
                out.write(block);
            }
        }
        try (OutputStream out = target.create("CURRENT")) {
            out.write((name + "\n").getBytes(StandardCharsets.US_ASCII));
        }
    }

    private static boolean holdsWholeRecords(byte[] block) {
        ByteBuffer bytes = ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN);
        int at = 0;
        while (block.length - at >= HEADER_BYTES) {
            int end = at + HEADER_BYTES + Short.toUnsignedInt(bytes.getShort(at + LENGTH_AT));
            if (end > block.length) return false;
            CRC32C checksum = new CRC32C();
            checksum.update(block, at + TYPE_AT, end - at - TYPE_AT);
            int masked = Integer.rotateRight((int) checksum.getValue(), MASK_ROTATION) + MASK_DELTA;
            if (masked != bytes.getInt(at)) return false;
            at = end;
        }
        return at == block.length || block.length == BLOCK_BYTES; // a full block ends in padding if no header fits
    }
}
