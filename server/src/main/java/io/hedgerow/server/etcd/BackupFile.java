package io.hedgerow.server.etcd;

import com.google.protobuf.ByteString;
import io.hedgerow.kv.View;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.server.proto.Part;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Iterator;

/**
 * The file that {@code etcdctl snapshot save} writes: the leases and the newest version of every key.
 *
 * <p>It holds a line that names the format, the revision in eight bytes, and {@link Part}s, each after its length in
 * four. Zeros follow, at least four and up to a multiple of 512 bytes, and then a SHA-256 of all before it. etcdctl
 * insists on that ending.
 */
public final class BackupFile {
    /** A part is full at this size, so that it fits in a request unless one key alone does not. */
    public static final int PART_BYTES = 256 * 1024;

    private static final byte[] FORMAT = "hedgerow keys 1\n".getBytes(StandardCharsets.US_ASCII);
    private static final int SECTOR = 512;
    private static final int DIGEST_BYTES = 32;

    private BackupFile() {}

    /** Takes a backup's parts in order. */
    public interface PartSink {
        void accept(Part part) throws IOException;
    }

    /** Checks that a file is a whole backup. */
    public static void verify(Path file) throws IOException {
        if (!Files.isRegularFile(file)) throw new IOException(file + " is not a file");
        MessageDigest digest = sha256();
        try (InputStream in = Files.newInputStream(file)) {
            if (!Arrays.equals(in.readNBytes(FORMAT.length), FORMAT)) {
                throw new IOException(
                        file + " is not a backup that this release of Hedgerow can read. If etcd wrote it,"
                                + " restore it into etcd and use 'hedgerow admin import-etcd'");
            }
            digest.update(FORMAT);
            for (long left = Files.size(file) - FORMAT.length - DIGEST_BYTES; left > 0; left -= PART_BYTES) {
                digest.update(in.readNBytes((int) Math.min(left, PART_BYTES)));
            }
            if (!Arrays.equals(in.readAllBytes(), digest.digest())) {
                throw new IOException(file + " is damaged or cut short: its checksum does not match");
            }
        }
    }

    /** Reads a {@linkplain #verify verified} file, and returns its revision. */
    public static long read(Path file, PartSink sink) throws IOException {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            in.skipNBytes(FORMAT.length);
            long revision = in.readLong();
            long size = Files.size(file);
            for (int length = in.readInt(); length != 0; length = in.readInt()) {
                if (length < 0 || length > size) throw new IOException(file + " claims a part of " + length + " bytes");
                sink.accept(Part.parseFrom(in.readNBytes(length)));
            }
            return revision;
        }
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException("every JDK has SHA-256", impossible);
        }
    }

    /** Makes the file piece by piece. */
    static final class Writer {
        private final long revision;
        private final Iterator<Lease> leases;
        private final Iterator<KeyValue> entries;
        private final MessageDigest digest = sha256();
        private long written;
        private boolean ended;

        Writer(View view) {
            revision = view.revision();
            leases = view.leases().iterator();
            entries = view.entries().iterator();
        }

        /** The next piece, which is empty after the last. */
        ByteString next() {
            if (ended) return ByteString.EMPTY;
            if (written == 0)
                return hashed(ByteBuffer.allocate(FORMAT.length + Long.BYTES)
                        .put(FORMAT)
                        .putLong(revision)
                        .array());
            if (leases.hasNext() || entries.hasNext()) {
                byte[] part = nextPart().toByteArray();
                return hashed(ByteBuffer.allocate(Integer.BYTES + part.length)
                        .putInt(part.length)
                        .put(part)
                        .array());
            }
            ended = true;
            int zeros = Integer.BYTES + Math.floorMod(-(written + Integer.BYTES), SECTOR);
            return hashed(new byte[zeros]).concat(ByteString.copyFrom(digest.digest()));
        }

        private Part nextPart() {
            Part.Builder part = Part.newBuilder();
            int bytes = 0;
            while (bytes < PART_BYTES && leases.hasNext()) {
                Lease lease = leases.next();
                bytes += part.addLeasesBuilder()
                        .setId(lease.id())
                        .setMillis(lease.timeToLive().toMillis())
                        .build()
                        .getSerializedSize();
            }
            while (bytes < PART_BYTES && entries.hasNext()) {
                var entry = Messages.entry(entries.next());
                part.addEntries(entry);
                bytes += entry.getSerializedSize();
            }
            return part.build();
        }

        private ByteString hashed(byte[] piece) {
            digest.update(piece);
            written += piece.length;
            return ByteString.copyFrom(piece);
        }
    }
}
