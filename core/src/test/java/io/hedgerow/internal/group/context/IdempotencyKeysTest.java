package io.hedgerow.internal.group.context;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.internal.history.Envelope;
import io.hedgerow.internal.history.Stamp;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

class IdempotencyKeysTest {
    private static final long RETENTION = 10_000_000;

    private final IdempotencyKeys keys = new IdempotencyKeys();

    @Test
    void aFullTableRefusesNewKeysAndDropsNoneEarly() {
        for (int key = 1; key <= IdempotencyKeys.MAX_KEYS; key++) {
            if (keys.admit(envelope(key), key, at(1), 1) != null) throw new AssertionError("refused key " + key);
        }
        assertThatThrownBy(() -> outcome(keys.admit(envelope(0), 0, at(1), 1)))
                .isInstanceOfSatisfying(
                        RejectedException.class,
                        refusal -> assertThat(refusal.reason()).isEqualTo(Reason.OVERLOADED));
        assertThat(keys.answerRepeat(envelope(1))).isNotNull();
        keys.expire(3 * RETENTION, false);
        assertThat(keys.admit(envelope(0), 0, at(3 * RETENTION), 3 * RETENTION)).isNull();
    }

    @Test
    void aKeyOutlastsItsReply() throws Throwable {
        for (int key = 1; key <= 40; key++) {
            keys.admit(envelope(key), key, at(1), 1);
            keys.keepReply(envelope(key).key(), new byte[1 << 20]);
        }
        assertThat(outcome(keys.answerRepeat(envelope(40))).position()).isEqualTo(40);
        assertThatThrownBy(() -> outcome(keys.answerRepeat(envelope(1))))
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining("position 1,");
    }

    @Test
    void anotherCommandIsRefusedEvenIfItsCrcIsTheSame() throws Throwable {
        Envelope first = envelope(1, withCrc((byte) 1));
        keys.admit(first, 7, at(1), 1);
        keys.keepReply(first.key(), new byte[0]);

        assertThat(outcome(keys.answerRepeat(envelope(1, withCrc((byte) 1)))).position())
                .isEqualTo(7);
        assertThatThrownBy(() -> outcome(keys.answerRepeat(envelope(1, withCrc((byte) 2)))))
                .isInstanceOf(RejectedException.class)
                .hasMessageContaining("another command");
    }

    /** Bytes of one length that end with their own CRC32C all have the same one. */
    private static ByteBuffer withCrc(byte content) {
        CRC32C crc = new CRC32C();
        crc.update(content);
        return ByteBuffer.allocate(1 + Integer.BYTES)
                .put(content)
                .putInt(Integer.reverseBytes((int) crc.getValue()))
                .flip();
    }

    private static Envelope envelope(long key) {
        return envelope(key, ByteBuffer.allocate(0));
    }

    private static Envelope envelope(long key, ByteBuffer command) {
        return new Envelope(0, 1, new Envelope.Digest(0, key), RETENTION, command);
    }

    private static Result outcome(byte[] reply) throws Throwable {
        try {
            return Envelope.unwrap(CompletableFuture.completedFuture(new Result(reply, 0)))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause();
        }
    }

    private static Stamp at(long micros) {
        return new Stamp(micros, false, List.of());
    }
}
