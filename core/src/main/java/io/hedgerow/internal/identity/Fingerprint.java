package io.hedgerow.internal.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Short stand-ins for what tells one cluster from another. */
public final class Fingerprint {
    public static final long NO_TOKEN = 0;

    private Fingerprint() {}

    /** Always positive. */
    static long of(byte[] bytes) {
        try {
            return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(bytes))
                                    .getLong()
                            >>> 1
                    | 1;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    /** A greeting goes to whoever connects, so it carries this and not the token itself. */
    public static long ofToken(String token) {
        return token.isEmpty() ? NO_TOKEN : of(token.getBytes(UTF_8));
    }
}
