package io.hedgerow.server.rpc;

import io.hedgerow.kv.model.StoreException;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.memory.Pool;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A call's responses that are too long to write at once, or that wait behind one. They go as fast as the client reads. */
final class Outbox {
    private static final int QUEUED_OVERHEAD_BYTES = 512;

    /** Long keys and values are shared with the entries that the call has reserved, so a message holds few bytes of its own. */
    private static final int MOST_OWN_BYTES = 8 * 1024;

    private final Exchange exchange;
    private final Call call;
    private final Pool.Share share;
    private final Queue<Reply> waiting = new ArrayDeque<>(0);
    private @Nullable Pieces current;
    private boolean heldBack;
    private boolean begun;

    /** {@code share} is the call's part of the memory for replies. */
    Outbox(Call call, Pool.Share share) {
        exchange = call.exchange;
        this.call = call;
        this.share = share;
    }

    boolean isEmpty() {
        return current == null;
    }

    /** False if there is no room to keep the reply. There always is for the first. */
    boolean add(Reply reply) {
        if (current == null) {
            start(reply);
        } else {
            if (!share.tryTake(cost(reply))) return false;
            waiting.add(reply);
        }

        drain();
        return true;
    }

    void drain() {
        try {
            writeSome();
        } catch (StoreException unreadable) {
            // The store was closed or found damaged under a long list, and the client must not take a part for the
            // whole.
            clear();
            exchange.cancel();
        } catch (RuntimeException bug) {
            // Going on would leave a gap in a response.
            exchange.cancel();
            throw bug;
        }
    }

    private void writeSome() {
        boolean progressed = !heldBack;
        while (current != null && exchange.isWritable()) {
            byte[] piece = current.next();
            boolean last = !current.hasNext();
            call.write(piece, !begun && last);
            begun = true;
            progressed = true;
            if (last) startNext();
        }
        if (current == null) {
            clear();
            return;
        }
        heldBack = true;
        // If it is the server that has no room to send, the client is not to blame.
        if (exchange.unsentBytes() == 0) share.stopAwaiting();
        else if (progressed) share.awaitClient(exchange::cancelSoon);
    }

    void clear() {
        current = null;
        waiting.clear();

        share.stopAwaiting();
        heldBack = false;
    }

    private void startNext() {
        Reply next = waiting.poll();
        current = null;
        if (next == null) return;
        share.giveBack(cost(next));
        start(next);
    }

    private void start(Reply reply) {
        current = call.encode(reply);
        begun = false;
    }

    private static long cost(Reply reply) {
        return QUEUED_OVERHEAD_BYTES + Math.min(reply.size(), MOST_OWN_BYTES);
    }
}
