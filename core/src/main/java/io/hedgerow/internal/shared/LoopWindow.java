package io.hedgerow.internal.shared;

import io.hedgerow.internal.env.Loop;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/**
 * How many batches all the groups of one loop may have in flight together. When it is full, groups wait in line and keep
 * gathering commands. So load makes batches larger, which is cheap, and leaves queues short; long queues would pass for
 * distant or slow members, and draw resends and hedges that add to the load. It belongs to the loop.
 */
public final class LoopWindow {
    /** A batch that must travel for this long takes half a place, since it spends half of its time in no queue. */
    private static final long NEAR_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    /** After this a batch gives up its place, or groups that have lost their majority would hold up all the others. */
    private static final long OVERDUE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final long CROWDED_MEMORY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long WHOLE_PLACE = 1 << 20;

    /** What one batch in flight takes of the window. */
    public final class Place {
        private final long overdueAt;
        private long size;

        private Place(long size, long overdueAt) {
            this.size = size;
            this.overdueAt = overdueAt;
        }

        /** It may be repeated. */
        public void release() {
            used -= size;
            size = 0;
            admit();
        }
    }

    /** One group's way into the window. */
    public final class Entrance {
        private final Runnable wake;
        private long wanted;
        private boolean inLine;
        private long admittedInTurn = -1;

        private Entrance(Runnable wake) {
            this.wake = wake;
        }

        /** Whether a batch may leave now. If not, the group is woken when its turn has come, and may then send all it has. */
        public boolean mayPass(long travelNanos) {
            if (admittedInTurn == turns || (line.isEmpty() && used < capacity)) return true;
            if (!inLine) {
                inLine = true;
                wanted = sizeFor(travelNanos);
                line.add(this);
                meters.count("batch.waited_in_line");
            }
            return false;
        }

        public Place take(long travelNanos, long now) {
            if (admittedInTurn == turns) promised -= wanted;
            wanted = 0;
            Place place = new Place(sizeFor(travelNanos), now + OVERDUE_NANOS);
            used += place.size;
            places.add(place);
            return place;
        }
    }

    private final Loop loop;
    private final Meters meters;
    private final long capacity;
    private final Alarm alarm;
    private final Queue<Entrance> line = new ArrayDeque<>();

    /** Oldest first. Those that were released stay until they reach the front. */
    private final Queue<Place> places = new ArrayDeque<>();

    private long used;

    /** What the groups that were woken in this turn are about to take. */
    private long promised;

    private long turns;
    private long crowdedUntil;

    public LoopWindow(int batches, Loop loop, Turn turn, Meters meters) {
        this.loop = loop;
        this.meters = meters;
        capacity = batches * WHOLE_PLACE;
        alarm = new Alarm(loop, turn::request);
        turn.onEnd(this::endTurn);
    }

    /** {@code wake} has the group take a step in this turn or, if that is ending, in the next. For any thread. */
    public Entrance newEntrance(Runnable wake) {
        return new Entrance(wake);
    }

    /** Whether groups have lately had to wait in line. */
    public boolean isCrowded() {
        return loop.nanoTime() < crowdedUntil;
    }

    private static long sizeFor(long travelNanos) {
        return WHOLE_PLACE * NEAR_NANOS / (NEAR_NANOS + travelNanos);
    }

    private void admit() {
        while (!line.isEmpty() && used + promised < capacity) {
            Entrance next = line.remove();
            next.inLine = false;
            next.admittedInTurn = turns;
            promised += next.wanted;
            next.wake.run();
        }
    }

    /** A group that was admitted and sent nothing, as when it has stopped, loses its claim here. */
    private void endTurn() {
        turns++;
        promised = 0;
        if (places.isEmpty() && line.isEmpty()) return;
        long now = loop.nanoTime();
        while (!places.isEmpty() && (places.element().size == 0 || places.element().overdueAt <= now))
            places.remove().release();
        admit();
        if (!line.isEmpty()) crowdedUntil = now + CROWDED_MEMORY_NANOS;
        if (!line.isEmpty() && !places.isEmpty()) alarm.set(places.element().overdueAt);
    }
}
