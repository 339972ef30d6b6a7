package io.hedgerow.server.snapshot;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/** The checksum with which every file of {@code etcdctl snapshot save} ends. */
final class Sha256 {
    static final int BYTES = 32;
    private static final int BLOCK_BYTES = 256 * 1024;

    private Sha256() {}

    static MessageDigest start() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException("every JDK has SHA-256", impossible);
        }
    }

    /** Checks that a file's last bytes are the checksum of all before them. */
    static void verify(FileChannel file) throws IOException {
        MessageDigest digest = start();
        ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES);
        file.position(0);
        for (long left = file.size() - BYTES; left > 0; left -= block.limit()) {
            if (file.read(block.clear().limit((int) Math.min(left, BLOCK_BYTES))) < 0) break;
            digest.update(block.flip());
        }
        if (!Arrays.equals(Channels.newInputStream(file).readNBytes(BYTES), digest.digest()))
            throw new DamagedFileException("its checksum does not match");
    }
}
