package io.hedgerow.kv.internal;

import io.hedgerow.kv.internal.rows.Change;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The latest events, so that watches which keep up read no rows. It holds whole revisions, with no gap. Thread-safe. */
final class RecentEvents {
    static final int CAPACITY_BYTES = 2 << 20;

    private static final int EVENT_OVERHEAD = 256;
    private static final int CAPACITY = CAPACITY_BYTES / EVENT_OVERHEAD;

    private Change[] ring = {};
    private long start;
    private long end;
    private long bytes;
    private long firstRevision;

    RecentEvents(long firstRevision) {
        this.firstRevision = firstRevision;
    }

    static long sizeOf(Change change) {
        return (long) EVENT_OVERHEAD
                + change.key().length()
                + change.entry().value().length();
    }

    /** Adds all the events of the next revision. */
    synchronized void add(List<Change> changes) {
        if (ring.length == 0) ring = new Change[CAPACITY];
        for (Change change : changes) {
            bytes += sizeOf(change);
            while (bytes > CAPACITY_BYTES && start < end) dropOldest();
            ring[(int) (end++ % CAPACITY)] = change;
        }
    }

    /** Goes on after a revision whose events it was not given. */
    synchronized void skip(long revision) {
        while (start < end) dropOldest();
        firstRevision = revision + 1;
    }

    synchronized boolean reachesBackTo(long revision) {
        return revision >= firstRevision;
    }

    /** The events of the revisions from one to another, both included, or null if they are not all here. */
    synchronized @Nullable List<Change> between(long from, long to) {
        if (from > to) return List.of();
        if (from < firstRevision) return null;
        long first = end;
        while (first > start && at(first - 1).revision() >= from) first--;
        List<Change> changes = new ArrayList<>((int) (end - first));
        for (long place = first; place < end && at(place).revision() <= to; place++) changes.add(at(place));
        return changes;
    }

    private Change at(long place) {
        return ring[(int) (place % CAPACITY)];
    }

    private void dropOldest() {
        Change oldest = at(start);
        ring[(int) (start++ % CAPACITY)] = null;
        bytes -= sizeOf(oldest);
        firstRevision = oldest.revision() + 1;
    }
}
