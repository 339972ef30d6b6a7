package io.hedgerow.internal.group.context;

import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.history.Envelope;
import io.hedgerow.internal.history.Envelope.Digest;
import io.hedgerow.internal.history.Stamp;
import io.hedgerow.internal.shared.ClusterClock;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Records;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the commands that must not apply again. They are part of a group's replicated state, and belong to the apply
 * thread. Which keys are held follows from the log alone. Which replies are held does not, and decides nothing.
 *
 * <p>A repeat that was sent in time may be decided much later, after an outage, and must not find its key gone and apply.
 * So a key is held for a <i>grace</i> beyond its retention, and a command that was on its way for longer is rejected.
 *
 * <p>A disputed time may be hours behind, and leap forward when the dispute ends. A key that was timed by it would expire at
 * once, so its retention begins only with the next time that is not disputed.
 */
public final class IdempotencyKeys {
    static final int MAX_KEYS = 1_000_000;
    private static final long MAX_REPLY_BYTES = 32 << 20;
    private static final int REPLY_OVERHEAD_BYTES = 64;
    private static final long MIN_GRACE_MICROS = 2 * ClusterClock.TOLERANCE_MICROS;
    private static final long MAX_GRACE_MICROS = TimeUnit.MINUTES.toMicros(1);

    private record Use(Digest key, long position, Digest command, long heldUntil) {
        static Use read(Decoder in) {
            return new Use(readDigest(in), in.varint(), readDigest(in), in.varint());
        }

        Use timedFrom(long micros) {
            return new Use(key, position, command, micros + heldUntil);
        }

        void writeTo(Encoder out) {
            write(key, out).varint(position);
            write(command, out).varint(heldUntil);
        }
    }

    private final Map<Digest, Use> uses = new HashMap<>();
    private final Queue<Use> byExpiry = new PriorityQueue<>(1, Comparator.comparingLong(Use::heldUntil));
    /** Those whose retention has yet to begin. Their times count from that beginning. */
    private final List<Use> untimed = new ArrayList<>();
    /** Oldest first. */
    private final Map<Digest, byte[]> replies = new LinkedHashMap<>();

    private long replyBytes;

    /** The answer to an envelope whose key is held, or null. */
    public byte @Nullable [] answerRepeat(Envelope envelope) {
        Use use = uses.get(envelope.key());
        if (use == null) return null;
        if (!use.command.equals(envelope.commandDigest())) {
            return Envelope.rejected(
                    Reason.CONFLICT, "its idempotency key was used for another command, at position " + use.position);
        }
        byte[] reply = replies.get(use.key);
        return reply == null ? Envelope.forgotten(use.position) : Envelope.done(use.position, reply);
    }

    /**
     * Holds a new key, or returns the refusal of its envelope.
     *
     * @param stamp that of its batch
     */
    public byte @Nullable [] admit(Envelope envelope, long position, Stamp stamp, long now) {
        long grace = Math.max(MIN_GRACE_MICROS, Math.min(envelope.retentionMicros(), MAX_GRACE_MICROS));
        if (now - stamp.micros() > grace) {
            return Envelope.rejected(
                    Reason.TIMED_OUT, "it was on its way for so long that an earlier use of its key may have expired");
        }
        if (uses.size() >= MAX_KEYS) {
            return Envelope.rejected(
                    Reason.OVERLOADED,
                    "the group holds " + MAX_KEYS
                            + " idempotency keys; try again later, or give keys a shorter retention");
        }
        Use use = new Use(envelope.key(), position, envelope.commandDigest(), envelope.retentionMicros() + grace);
        if (stamp.disputed()) hold(use, untimed);
        else hold(use.timedFrom(now), byExpiry);
        return null;
    }

    public void keepReply(Digest key, byte[] reply) {
        replies.put(key, reply);
        replyBytes += reply.length + REPLY_OVERHEAD_BYTES;
        while (replyBytes > MAX_REPLY_BYTES)
            forgetReply(replies.keySet().iterator().next());
    }

    /** Takes in the group's time after a stamp. */
    void expire(long now, boolean disputed) {
        if (!disputed && !untimed.isEmpty()) {
            for (Use use : untimed) hold(use.timedFrom(now), byExpiry);
            untimed.clear();
        }
        while (!byExpiry.isEmpty() && byExpiry.element().heldUntil < now) {
            Digest key = byExpiry.remove().key;
            uses.remove(key);
            forgetReply(key);
        }
    }

    Snapshot freeze() {
        List<Use> frozen = List.copyOf(byExpiry);
        List<Use> waiting = List.copyOf(untimed);
        List<Map.Entry<Digest, byte[]>> answered = replies.entrySet().stream()
                .map(entry -> Map.entry(entry.getKey(), entry.getValue()))
                .toList();
        return stream -> {
            Records.write(frozen, Use::writeTo, stream);
            Records.write(waiting, Use::writeTo, stream);
            Records.write(answered, (entry, out) -> write(entry.getKey(), out).bytes(entry.getValue()), stream);
        };
    }

    void clear() {
        uses.clear();
        byExpiry.clear();
        untimed.clear();
        replies.clear();
        replyBytes = 0;
    }

    void restore(Decoder in) {
        for (int left = in.length(); left > 0; left--) hold(Use.read(in), byExpiry);
        for (int left = in.length(); left > 0; left--) hold(Use.read(in), untimed);
        for (int left = in.length(); left > 0; left--) keepReply(readDigest(in), in.bytes());
    }

    private void hold(Use use, Collection<Use> among) {
        uses.put(use.key, use);
        among.add(use);
    }

    private void forgetReply(Digest key) {
        byte[] reply = replies.remove(key);
        if (reply != null) replyBytes -= reply.length + REPLY_OVERHEAD_BYTES;
    }

    private static Encoder write(Digest digest, Encoder out) {
        return out.i64(digest.high()).i64(digest.low());
    }

    private static Digest readDigest(Decoder in) {
        return new Digest(in.i64(), in.i64());
    }
}
