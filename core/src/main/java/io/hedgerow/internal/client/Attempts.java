package io.hedgerow.internal.client;

import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.client.protocol.Answer;
import io.hedgerow.internal.client.protocol.Greeting;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The attempts that wait for one connection, and those that wait for an answer over it. It belongs to the loop. */
final class Attempts implements Call.Carrier {
    private static final long MAX_SENT_BYTES = 8 << 20;

    /** The connection. */
    interface Line {
        boolean isConnected();

        /** What the member at its other end last said of itself. */
        Greeting greeting();

        void send(long number, Op op, Consumer<Encoder> fields);
    }

    private final Line line;
    private final CallTracker tracker;
    private final NavigableMap<Long, Call> unsent = new TreeMap<>();
    private final Map<Long, Call> sent = new LinkedHashMap<>();
    private long sentBytes;
    private boolean pumpDue;

    Attempts(Line line, CallTracker tracker) {
        this.line = line;
        this.tracker = tracker;
    }

    @Override
    public void queue(Call call) {
        unsent.put(call.number, call);
        pumpSoon();
    }

    @Override
    public boolean withdraw(Call call) {
        return unsent.remove(call.number) == null && takeSent(call.number) != null;
    }

    boolean isEmpty() {
        return unsent.isEmpty() && sent.isEmpty();
    }

    /** Those that wait for an answer, the oldest first. */
    Collection<Call> sent() {
        return sent.values();
    }

    void answered(long number, Answer answer, Decoder in) {
        Call call = takeSent(number);
        if (call != null) tracker.answered(call, this, answer, in);
    }

    /** Hands back every attempt, since the connection has ended. Their routes say where they go next. */
    void giveUp(String why) {
        List<Call> waiting = List.copyOf(unsent.values());
        unsent.clear();
        for (Call call : List.copyOf(sent.values())) giveUp(call, why);
        for (Call call : waiting) {
            call.setback = why;
            tracker.send(call);
        }
    }

    /** Stops waiting for the answer to an attempt that was sent. */
    void giveUp(Call call, String why) {
        if (takeSent(call.number) != null) tracker.lost(call, why);
    }

    void pumpSoon() {
        if (!pumpDue) tracker.loop().execute(this::pump);
        pumpDue = true;
    }

    private void pump() {
        pumpDue = false;
        long now = tracker.loop().nanoTime();
        while (line.isConnected() && sentBytes < MAX_SENT_BYTES && !unsent.isEmpty()) {
            Call call = unsent.pollFirstEntry().getValue();
            Greeting member = line.greeting();
            if (call.payloadBytes > member.maxCommandBytes()) {
                tracker.fail(call, call.tooLarge(member.maxCommandBytes()));
            } else if (call.level > member.newestLevel()) {
                String why = "'" + member.name() + "' runs an older release, which lacks this call; upgrade it";
                tracker.fail(call, call.failure(Reason.CONFLICT, why));
            } else {
                call.sentAt = now;
                sent.put(call.number, call);
                sentBytes += weight(call);
                line.send(call.number, call.op, call::writeFields);
            }
        }
    }

    /** A call that members limit by count fills the window so that half that count is reached. */
    private static long weight(Call call) {
        if (call.op == Op.READ_EVENTS) return 0; // it may wait for seconds, and must not hold up the others
        return call.op.isBudgeted() ? call.cost() : 2 * MAX_SENT_BYTES / Op.MAX_UNBUDGETED_CALLS;
    }

    private @Nullable Call takeSent(long number) {
        Call call = sent.remove(number);
        if (call == null) return null;
        sentBytes -= weight(call);
        if (!unsent.isEmpty()) pumpSoon();
        return call;
    }
}
