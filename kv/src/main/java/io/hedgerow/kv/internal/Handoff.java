package io.hedgerow.kv.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands objects from the state machine to callers on the same member, past the reply, which can hold only bytes and must
 * be the same on every member. A call carries a ticket, and the machine leaves its object under that ticket.
 *
 * <p>Another member, or an earlier run of this one, may have used the same ticket. So each object is labelled with the
 * number of commands in the state that it came from, and the reply says which label is the caller's.
 */
public final class Handoff<T> {
    private record Left<T>(long label, T object) {}

    private final Map<Long, Slot> open = new ConcurrentHashMap<>();
    private final AtomicLong lastTicket;
    private final Consumer<T> release;

    /**
     * Different seeds make it rare, though still harmless, that an object is left for the wrong caller.
     *
     * @param release is given each object that nobody takes
     */
    public Handoff(long seed, Consumer<T> release) {
        this.release = release;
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
        private final List<Left<T>> left = new ArrayList<>(1);
        private boolean closed;

        private Slot(long ticket) {
            this.ticket = ticket;
        }

        public long ticket() {
            return ticket;
        }

        synchronized void leave(long label, T object) {
            if (closed) release.accept(object);
            else left.add(new Left<>(label, object));
        }

        public synchronized @Nullable T take(long label) {
            for (int index = left.size() - 1; index >= 0; index--) {
                if (left.get(index).label() == label) return left.remove(index).object();
            }
            return null;
        }

        public synchronized void close() {
            open.remove(ticket);
            closed = true;
            left.forEach(unclaimed -> release.accept(unclaimed.object()));
            left.clear();
        }
    }
}
