package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Event;
import java.util.Arrays;
import java.util.Objects;

/**
 * Every event since some revision, in order. An instance never changes what it shows, although its successors append
 * to the same arrays: they write only beyond its end. So only the newest instance in use may be appended to.
 */
public final class History {
    private static final int CHUNK = 1024;

    private final Event[][] chunks;
    private final int offset;
    private final int size;
    private final long firstRevision;

    private History(Event[][] chunks, int offset, int size, long firstRevision) {
        this.chunks = chunks;
        this.offset = offset;
        this.size = size;
        this.firstRevision = firstRevision;
    }

    static History startingAt(long revision) {
        return new History(new Event[0][], 0, 0, revision);
    }

    /** No event of this revision or a later one is missing. */
    public long firstRevision() {
        return firstRevision;
    }

    public int size() {
        return size;
    }

    public Event get(int index) {
        int place = offset + Objects.checkIndex(index, size);
        return chunks[place / CHUNK][place % CHUNK];
    }

    /** The index of the first event at or after a revision, or the size if there is none. */
    public int indexOf(long revision) {
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (get(middle).revision() < revision) low = middle + 1;
            else high = middle;
        }
        return low;
    }

    History append(Event event) {
        int place = offset + size;
        Event[][] grown = chunks;
        if (place / CHUNK == chunks.length) {
            grown = Arrays.copyOf(chunks, chunks.length + 1);
            grown[chunks.length] = new Event[CHUNK];
        }
        grown[place / CHUNK][place % CHUNK] = event;
        return new History(grown, offset, size + 1, firstRevision);
    }

    /** Forgets all that existed only before a revision: earlier events, and what that revision's own replaced. */
    History from(long revision) {
        if (revision < firstRevision) return this;
        int dropped = indexOf(revision);
        int start = offset + dropped;
        Event[][] kept = Arrays.copyOfRange(chunks, start / CHUNK, chunks.length);
        int newOffset = start % CHUNK;
        int end = newOffset + indexOf(revision + 1) - dropped;
        for (int place = 0; place < end; place++) {
            if (place % CHUNK == 0) kept[place / CHUNK] = kept[place / CHUNK].clone();
            Event[] chunk = kept[place / CHUNK];
            chunk[place % CHUNK] = place < newOffset ? null : new Event(chunk[place % CHUNK].entry(), null);
        }
        return new History(kept, newOffset, size - dropped, revision);
    }
}
