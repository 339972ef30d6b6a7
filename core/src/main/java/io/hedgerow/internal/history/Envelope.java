package io.hedgerow.internal.history;

import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.api.SubmitOptions;
import io.hedgerow.internal.future.Futures;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A command with its {@link SubmitOptions}, as it stands in the log. Every replica judges the conditions from the envelope
 * alone, so one whose code has never heard of the command comes to the same verdict.
 *
 * @param retentionMicros for how long the key is kept; 0 if there is none
 */
public record Envelope(int machine, int version, Digest key, long retentionMicros, ByteBuffer command) {
    /** Stands in a batch, or in a {@link SessionEntry}, where the index of a state machine would. */
    public static final int ROUTE = 254;

    public static final int HEADER_BYTES = 1 + Integer.BYTES + 3 * Long.BYTES;

    private static final long MAX_RETENTION_MICROS = TimeUnit.DAYS.toMicros(3650);

    /** Half of a SHA-256. It stands in for an idempotency key or a command, so that all take the same room. */
    public record Digest(long high, long low) implements Comparable<Digest> {
        static final Digest NONE = new Digest(0, 0);

        static Digest of(String text) {
            ByteBuffer chars = ByteBuffer.allocate(text.length() * Character.BYTES);
            chars.asCharBuffer().put(text); // UTF-8 would make two keys one if each has half of a surrogate pair
            return of(chars);
        }

        private static Digest of(ByteBuffer... parts) {
            try {
                MessageDigest sha = MessageDigest.getInstance("SHA-256");
                for (ByteBuffer part : parts) sha.update(part);
                ByteBuffer hash = ByteBuffer.wrap(sha.digest());
                return new Digest(hash.getLong(), hash.getLong());
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException("every JDK has SHA-256", e);
            }
        }

        @Override
        public int compareTo(Digest other) {
            return high != other.high ? Long.compare(high, other.high) : Long.compare(low, other.low);
        }
    }

    /** What became of an envelope. Its reply is this in a byte, and then the fields named. */
    public enum Verdict {
        /** Applied, now or earlier: the position, and the state machine's reply. */
        DONE,
        /** Not applied: the name of a {@link Reason}, and a message. */
        REJECTED,
        /** It has had its turn, but the reply is not kept: a message. */
        FORGOTTEN;

        /** The order that numbers them on the wire. */
        public static final List<Verdict> ALL = List.of(values());
    }

    public static Envelope of(int machine, byte[] command, SubmitOptions options) {
        return new Envelope(
                machine,
                options.version(),
                options.key().map(Digest::of).orElse(Digest.NONE),
                TimeUnit.MICROSECONDS.convert(options.keyRetention()),
                ByteBuffer.wrap(command));
    }

    /** The command is a view of the rest of the buffer, whose position does not move. */
    public static Envelope read(ByteBuffer bytes) {
        ByteBuffer rest = bytes.duplicate();
        Decoder in = new Decoder(rest);
        Envelope read = new Envelope(in.u8(), in.i32(), new Digest(in.i64(), in.i64()), in.i64(), rest.slice());
        if (read.retentionMicros < 0 || read.retentionMicros > MAX_RETENTION_MICROS) {
            throw new MalformedException("a key cannot be kept for " + read.retentionMicros + " microseconds");
        }
        return read;
    }

    public byte[] toBytes() {
        return ByteBuffer.allocate(HEADER_BYTES + command.remaining())
                .put((byte) machine)
                .putInt(version)
                .putLong(key.high)
                .putLong(key.low)
                .putLong(retentionMicros)
                .put(command.duplicate())
                .array();
    }

    public boolean hasKey() {
        return retentionMicros > 0;
    }

    /** Tells a repeat from another use of the key. With a mere checksum, one command could get another's reply. */
    public Digest commandDigest() {
        return Digest.of(ByteBuffer.wrap(new byte[] {(byte) machine}), command.duplicate());
    }

    public static byte[] done(long position, byte[] reply) {
        return begin(Verdict.DONE, reply.length).varint(position).bytes(reply).toByteArray();
    }

    public static byte[] rejected(Reason reason, String why) {
        return begin(Verdict.REJECTED, 0).string(reason.name()).string(why).toByteArray();
    }

    public static byte[] forgotten(long position) {
        return begin(Verdict.FORGOTTEN, 0)
                .string("the command had its turn at position " + position + ", but this member has no reply for it")
                .toByteArray();
    }

    /** Turns the reply to an envelope into the end of its caller's call. */
    public static CompletableFuture<Result> unwrap(CompletableFuture<Result> call) {
        return Futures.map(call, result -> {
            Decoder in = new Decoder(result.reply());
            return switch (in.choice(Verdict.ALL)) {
                case DONE -> {
                    long position = in.varint();
                    yield new Result(in.bytes(), position);
                }
                case REJECTED -> throw new RejectedException(Reason.valueOf(in.string()), in.string());
                case FORGOTTEN -> throw new OutcomeUnknownException(in.string());
            };
        });
    }

    private static Encoder begin(Verdict verdict, int replyBytes) {
        return new Encoder(32 + replyBytes).u8(Verdict.ALL.indexOf(verdict));
    }
}
