package io.hedgerow.internal.rabia;

import io.hedgerow.internal.wire.Encoder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;

/**
 * The common coin, which every voter tosses alike without a message. Voters that tossed differently would need more
 * phases, but would still agree. Whoever knows the voters' ids can foresee it.
 */
record Coin(List<Long> voters) {
    boolean showsOne(long slot, int phase) {
        byte[] toss = new Encoder().ids(voters).varint(slot).varint(phase).toByteArray();
        try {
            return (MessageDigest.getInstance("SHA-256").digest(toss)[0] & 1) == 1;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java runtime has SHA-256", e);
        }
    }
}
