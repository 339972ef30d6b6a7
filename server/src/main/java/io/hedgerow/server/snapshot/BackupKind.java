package io.hedgerow.server.snapshot;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;

/** What a file that is offered as a backup looks like, by its first bytes. */
public enum BackupKind {
    /** From {@code etcdctl snapshot save}, or the database in etcd's data directory. */
    ETCD_SNAPSHOT(
            Bolt.HEADER_BYTES, Bolt.allocate(Integer.BYTES).putInt(Bolt.MAGIC).array()),
    BIG_ENDIAN_ETCD_SNAPSHOT(
            Bolt.HEADER_BYTES,
            ByteBuffer.allocate(Integer.BYTES).putInt(Bolt.MAGIC).array()),
    /** From {@code etcdctl snapshot save} against release 1.0.0. */
    KEYS_FILE(0, KeysFile.FORMAT.getBytes(StandardCharsets.US_ASCII)),
    /** From {@code hedgerow admin backup}. */
    ALL_GROUPS(0, "HGRB".getBytes(StandardCharsets.US_ASCII)),
    /** By gzip, zip, zstd, xz or bzip2. */
    COMPRESSED(0, hex("1f8b"), hex("504b0304"), hex("28b52ffd"), hex("fd377a58"), hex("425a68")),
    UNKNOWN(0, new byte[0]);

    private static final int TELLING_BYTES = 32;

    private final int offset;

    @SuppressWarnings("ImmutableEnumChecker") // never changed
    private final byte[][] marks;

    BackupKind(int offset, byte[]... marks) {
        this.offset = offset;
        this.marks = marks;
    }

    public static BackupKind of(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] start = Arrays.copyOf(in.readNBytes(TELLING_BYTES), TELLING_BYTES);
            return Stream.of(values())
                    .filter(kind -> kind.begins(start))
                    .findFirst()
                    .orElseThrow();
        }
    }

    /** Whether {@code etcdctl snapshot save} writes such files. */
    public boolean isSnapshot() {
        return this == ETCD_SNAPSHOT || this == BIG_ENDIAN_ETCD_SNAPSHOT || this == KEYS_FILE;
    }

    private boolean begins(byte[] start) {
        return Stream.of(marks)
                .anyMatch(mark -> Arrays.equals(mark, 0, mark.length, start, offset, offset + mark.length));
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits);
    }
}
