package io.hedgerow.internal.group.context;

import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Records;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The timers that a group's machines have set. They are part of its replicated state. Only the apply thread changes them;
 * the loop may ask what is due.
 */
public final class Timers {
    public static final long NONE = Long.MAX_VALUE;

    private record Name(int machine, ByteBuffer id) {}

    /** {@code sequence} orders those that are due at the same time. */
    public record Timer(int machine, byte[] id, long dueMicros, long sequence, byte[] command) {
        private Name name() {
            return new Name(machine, ByteBuffer.wrap(id));
        }
    }

    private final Map<Name, Timer> byName = new HashMap<>();
    /** Changed only under its own lock. */
    private final NavigableSet<Timer> byTime =
            new TreeSet<>(Comparator.comparingLong(Timer::dueMicros).thenComparingLong(Timer::sequence));

    private long lastSequence;
    private volatile long earliest = NONE;
    private volatile long fired;

    /** When the next timer is due, or {@link #NONE}. For any thread. */
    public long earliest() {
        return earliest;
    }

    /** A count that grows when a timer fires. For any thread. */
    public long fired() {
        return fired;
    }

    /** How many are due at a time, up to a limit. For any thread. */
    public int countDue(long micros, int limit) {
        int count = 0;
        synchronized (byTime) {
            for (Timer timer : byTime) {
                if (timer.dueMicros > micros || count == limit) break;
                count++;
            }
        }
        return count;
    }

    void set(int machine, byte[] id, long dueMicros, byte[] command) {
        Timer timer = new Timer(machine, id, dueMicros, ++lastSequence, command);
        replace(byName.put(timer.name(), timer), timer);
    }

    void cancel(int machine, byte[] id) {
        replace(byName.remove(new Name(machine, ByteBuffer.wrap(id))), null);
    }

    /** Removes the earliest timer and returns it, if it is due. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // one thread writes it
    @Nullable
    Timer takeDue(long micros) {
        if (earliest > micros) return null;
        Timer timer = byTime.first();
        cancel(timer.machine, timer.id);
        fired++;
        return timer;
    }

    Snapshot freeze() {
        List<Timer> frozen = List.copyOf(byTime);
        return stream -> Records.write(
                frozen,
                (timer, out) -> out.u8(timer.machine)
                        .bytes(timer.id)
                        .i64(timer.dueMicros)
                        .bytes(timer.command),
                stream);
    }

    void clear() {
        byName.clear();
        synchronized (byTime) {
            byTime.clear();
        }
        earliest = NONE;
    }

    void restore(Decoder in) {
        for (int left = in.length(); left > 0; left--) set(in.u8(), in.bytes(), in.i64(), in.bytes());
    }

    private void replace(@Nullable Timer old, @Nullable Timer next) {
        synchronized (byTime) {
            if (old != null) byTime.remove(old);
            if (next != null) byTime.add(next);
        }
        earliest = byTime.isEmpty() ? NONE : byTime.first().dueMicros;
    }
}
