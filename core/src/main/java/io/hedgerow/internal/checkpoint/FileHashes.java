package io.hedgerow.internal.checkpoint;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.storage.Manifest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The hashes by which a {@link Manifest} knows files. */
final class FileHashes {
    private static final int BUFFER_BYTES = 256 << 10;

    private FileHashes() {}

    static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    static String finish(MessageDigest digest) {
        return HexFormat.of().formatHex(digest.digest());
    }

    static String of(DiskFile file) throws IOException {
        MessageDigest digest = newDigest();
        long size = file.size();
        ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, size));
        for (long offset = 0; offset < size; offset += buffer.limit()) {
            file.read(buffer.clear().limit((int) Math.min(buffer.capacity(), size - offset)), offset);
            digest.update(buffer.flip());
        }
        return finish(digest);
    }

    /** Whether a file exists, can be read, and has the item's content. */
    static boolean holds(Disk folder, String name, Manifest.Item item) {
        try (DiskFile file = folder.open(name)) {
            return file.size() == item.length() && of(file).equals(item.hash());
        } catch (IOException unreadable) {
            return false;
        }
    }
}
