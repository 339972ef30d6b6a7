package io.hedgerow.internal.group.apply;

import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.history.SessionEntry.Verdict;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes remote clients' commands apply once and in order, however often and through whichever members they are sent.
 * It is part of a group's replicated state, and is owned by the apply thread.
 *
 * <p>Whether a command applies depends on the sessions alone, and they on the log alone. The results may differ
 * between replicas, since a state machine that keeps its own disk is not asked again for those that it has saved.
 */
final class Sessions {
    static final int MAX_SESSIONS = 4096;
    static final long MAX_RESULT_BYTES = 32 << 20;

    private static final int RESULT_OVERHEAD_BYTES = 128;

    /** Applies a command, and returns its reply if there is one here. */
    interface Target {
        byte @Nullable [] run(int route, ByteBuffer command);
    }

    /** Commands from {@code floor} to below {@code next} have been applied and may be asked for again. */
    private record Session(long floor, long next) {}

    private record Key(long session, long sequence) {}

    /** Least recently used first. */
    private final Map<Long, Session> sessions = new LinkedHashMap<>();
    /** Whole replies, oldest first. */
    private final Map<Key, byte[]> results = new LinkedHashMap<>();

    final VoidRuns voidRuns = new VoidRuns();

    private long resultBytes;

    byte[] apply(SessionEntry entry, long position, Target target) {
        if (entry.opens()) {
            if (sessions.size() == MAX_SESSIONS) expireOldest();
            Session same = sessions.put(position, new Session(1, 1));
            if (same != null) throw new InvariantViolation("a session is opened twice", position);
            return done(position, new byte[0]);
        }
        long id = entry.session();
        Session before = sessions.remove(id);
        if (before == null) return passOver(position, only(Verdict.EXPIRED));
        if (before.floor > before.next)
            throw new InvariantViolation("a session's floor has passed its next command", id, before);

        // The client has given up on all below its floor, so those must neither be waited for nor apply late.
        long floor = Math.max(before.floor, entry.floor());
        long next = Math.max(before.next, floor);
        forget(id, before.floor, Math.min(floor, before.next));
        sessions.put(id, new Session(floor, entry.sequence() == next ? next + 1 : next));
        Key key = new Key(id, entry.sequence());
        if (entry.sequence() > next) return passOver(position, only(Verdict.EARLY));
        if (entry.sequence() < next) return passOver(position, results.getOrDefault(key, only(Verdict.FORGOTTEN)));

        byte[] reply = target.run(entry.machine(), entry.command());
        if (reply == null) return only(Verdict.FORGOTTEN);
        byte[] result = done(position, reply);
        keep(key, result);
        return result;
    }

    boolean isUnused() {
        return sessions.isEmpty() && voidRuns.isEmpty();
    }

    Snapshot freeze() {
        Encoder head = new Encoder().varint(sessions.size());
        sessions.forEach((id, session) -> head.i64(id).i64(session.floor).i64(session.next));
        voidRuns.write(head);
        head.varint(results.size());
        List<Key> keys = List.copyOf(results.keySet());
        List<byte[]> replies = List.copyOf(results.values());
        return out -> {
            out.write(head.toByteArray());
            for (int index = 0; index < keys.size(); index++) {
                Key key = keys.get(index);
                byte[] reply = replies.get(index);
                out.write(new Encoder()
                        .i64(key.session)
                        .i64(key.sequence)
                        .varint(reply.length)
                        .toByteArray());
                out.write(reply);
            }
        };
    }

    void restore(Decoder in) {
        sessions.clear();
        results.clear();
        resultBytes = 0;
        if (in.remaining() == 0) {
            voidRuns.clear();
            return;
        }
        for (int left = in.length(); left > 0; left--) sessions.put(in.i64(), new Session(in.i64(), in.i64()));
        voidRuns.read(in);
        for (int left = in.length(); left > 0; left--) keep(new Key(in.i64(), in.i64()), in.bytes());
    }

    private void expireOldest() {
        Map.Entry<Long, Session> oldest = sessions.entrySet().iterator().next();
        forget(oldest.getKey(), oldest.getValue().floor, oldest.getValue().next);
        sessions.remove(oldest.getKey());
    }

    private void keep(Key key, byte[] result) {
        results.put(key, result);
        resultBytes += result.length + RESULT_OVERHEAD_BYTES;
        while (resultBytes > MAX_RESULT_BYTES)
            forget(results.keySet().iterator().next());
    }

    private void forget(long session, long from, long to) {
        for (long sequence = from; sequence < to; sequence++) forget(new Key(session, sequence));
    }

    private void forget(Key key) {
        byte[] result = results.remove(key);
        if (result != null) resultBytes -= result.length + RESULT_OVERHEAD_BYTES;
    }

    private byte[] passOver(long position, byte[] answer) {
        voidRuns.add(position);
        return answer;
    }

    private static byte[] only(Verdict verdict) {
        return verdict.begin(0).toByteArray();
    }

    private static byte[] done(long position, byte[] reply) {
        return Verdict.DONE
                .begin(20 + reply.length)
                .varint(position)
                .bytes(reply)
                .toByteArray();
    }
}
