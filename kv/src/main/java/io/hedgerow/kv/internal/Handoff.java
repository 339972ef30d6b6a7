package io.hedgerow.kv.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Hands objects from the state machine to callers on the same member, past the reply, which can hold only bytes and must
 * be the same on every member. A call carries a ticket, and the machine leaves its object under that ticket.
 *
 * <p>Another member, or an earlier run of this one, may have used the same ticket. So each object is labelled with the
 * number of commands in the state that it came from, and the reply says which label is the caller's.
 */
public final class Handoff<T> {
    private record Left<T>(long label, T object, @Nullable Left<T> earlier) {}

    private final Map<Long, Slot> open = new ConcurrentHashMap<>();
    private final AtomicLong lastTicket;

    /** Different seeds make it rare, though still harmless, that an object is left for the wrong caller. */
    public Handoff(long seed) {
        lastTicket = new AtomicLong(seed * 0x9e3779b97f4a7c15L);
    }

    /** Every slot must be closed. */
    public Slot open() {
        Slot slot = new Slot(lastTicket.incrementAndGet());
        open.put(slot.ticket, slot);
        return slot;
    }

    @Nullable
    Slot find(long ticket) {
        return open.get(ticket);
    }

    /** Where one caller waits. */
    public final class Slot {
        private final long ticket;
        private @Nullable Left<T> newest;

        private Slot(long ticket) {
            this.ticket = ticket;
        }

        public long ticket() {
            return ticket;
        }

        synchronized void leave(long label, T object) {
            newest = new Left<>(label, object, newest);
        }

        public synchronized @Nullable T take(long label) {
            Left<T> left = newest;
            while (left != null && left.label() != label) left = left.earlier();
            return left == null ? null : left.object();
        }

        public synchronized void close() {
            open.remove(ticket);
            newest = null;
        }
    }
}
