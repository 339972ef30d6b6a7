package io.hedgerow.internal.raft;

import io.hedgerow.internal.raft.Message.ReadRequest;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/**
 * ReadIndex (section 6.4). A read is answered once a quorum has confirmed a round of heartbeats that began after the
 * read arrived. The leader numbers the rounds itself, so no reply to an earlier round can pass for a fresh one.
 */
final class ReadRounds {
    /** A read, and the member that the answer goes to: its origin or a relay. */
    record Read(long via, ReadRequest request) {}

    private record Round(long number, List<Read> reads) {}

    private static final Comparator<ReadRequest> OLDEST_FIRST =
            Comparator.comparingLong(ReadRequest::incarnation).thenComparingLong(ReadRequest::id);

    /** By origin, whose latest read stands for its earlier ones. */
    private final Map<Long, Read> waiting = new LinkedHashMap<>();

    private final Deque<Round> unconfirmed = new ArrayDeque<>(2);

    void add(long via, ReadRequest request) {
        waiting.merge(request.origin(), new Read(via, request), ReadRounds::later);
    }

    private static Read later(Read held, Read arrived) {
        return OLDEST_FIRST.compare(held.request(), arrived.request()) > 0 ? held : arrived;
    }

    boolean needsRound() {
        return !waiting.isEmpty();
    }

    boolean isEmpty() {
        return waiting.isEmpty() && unconfirmed.isEmpty();
    }

    void beginRound(long number) {
        unconfirmed.add(new Round(number, List.copyOf(waiting.values())));
        waiting.clear();
    }

    void release(LongPredicate isConfirmed, Consumer<Read> answer) {
        while (!unconfirmed.isEmpty() && isConfirmed.test(unconfirmed.element().number())) {
            unconfirmed.remove().reads().forEach(answer);
        }
    }
}
