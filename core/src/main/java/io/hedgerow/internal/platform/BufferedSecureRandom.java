package io.hedgerow.internal.platform;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.random.RandomGenerator;

/** Unpredictable numbers, drawn in bulk so that each costs little. For one thread at a time. */
final class BufferedSecureRandom implements RandomGenerator {
    private final SecureRandom source = new SecureRandom();
    private final ByteBuffer drawn = ByteBuffer.allocate(1024).limit(0);

    @Override
    public long nextLong() {
        if (!drawn.hasRemaining()) source.nextBytes(drawn.clear().array());
        return drawn.getLong();
    }
}
