package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Event;
import java.util.Arrays;
import java.util.Objects;

/**
 * Every event since some revision, in order. An instance never changes what it shows, although its successors append
 * to the same arrays: they write only beyond its end. So only the newest instance in use may be appended to.
 */
public final class History {
    private static final int CHUNK = 1024;

    private final Change[][] chunks;
    private final int offset;
    private final int size;
    private final long firstRevision;
    private final long hash;
    private final long overcount;

    private History(Change[][] chunks, int offset, int size, long firstRevision, long hash, long overcount) {
        this.chunks = chunks;
        this.offset = offset;
        this.size = size;
        this.firstRevision = firstRevision;
        this.hash = hash;
        this.overcount = overcount;
    }

    static History startingAt(long revision) {
        return new History(new Change[0][], 0, 0, revision, 0, 0);
    }

    /** No event of this revision or a later one is missing. */
    public long firstRevision() {
        return firstRevision;
    }

    public int size() {
        return size;
    }

    public Event get(int index) {
        return change(index).event();
    }

    public Bytes keyAt(int index) {
        return change(index).key();
    }

    public long revisionAt(int index) {
        return change(index).revision();
    }

    /** The index of the first event at or after a revision, or the size if there is none. */
    public int indexOf(long revision) {
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (revisionAt(middle) < revision) low = middle + 1;
            else high = middle;
        }
        return low;
    }

    /** The sum of the events' {@link Hashes}. */
    long hash() {
        return hash;
    }

    /** The sum of {@link Change#overcount}. */
    long overcount() {
        return overcount;
    }

    /** Some of the events, only to be read. It keeps few of the others alive. */
    History slice(int from, int to) {
        Change[][] kept = Arrays.copyOfRange(chunks, (offset + from) / CHUNK, (offset + to + CHUNK - 1) / CHUNK);
        return new History(kept, (offset + from) % CHUNK, to - from, Long.MAX_VALUE, 0, 0);
    }

    History append(Change change) {
        int place = offset + size;
        Change[][] grown = chunks;
        if (place / CHUNK == chunks.length) {
            grown = Arrays.copyOf(chunks, chunks.length + 1);
            grown[chunks.length] = new Change[CHUNK];
        }
        grown[place / CHUNK][place % CHUNK] = change;
        return new History(
                grown, offset, size + 1, firstRevision, hash + Hashes.of(change), overcount + change.overcount());
    }

    /** Forgets all that existed only before a revision: earlier events, and what that revision's own replaced. */
    History from(long revision) {
        if (revision < firstRevision) return this;
        int dropped = indexOf(revision);
        long keptHash = hash;
        long keptOvercount = overcount;
        for (int index = 0; index < dropped; index++) {
            keptHash -= Hashes.of(change(index));
            keptOvercount -= change(index).overcount();
        }
        int start = offset + dropped;
        Change[][] kept = Arrays.copyOfRange(chunks, start / CHUNK, chunks.length);
        int newOffset = start % CHUNK;
        int end = newOffset + indexOf(revision + 1) - dropped;
        for (int place = 0; place < end; place++) {
            if (place % CHUNK == 0) kept[place / CHUNK] = kept[place / CHUNK].clone();
            Change[] chunk = kept[place / CHUNK];
            Change whole = chunk[place % CHUNK];
            chunk[place % CHUNK] = place < newOffset ? null : whole.withoutPrevious();
            if (place >= newOffset) keptOvercount += chunk[place % CHUNK].overcount() - whole.overcount();
        }
        return new History(kept, newOffset, size - dropped, revision, keptHash, keptOvercount);
    }

    private Change change(int index) {
        int place = offset + Objects.checkIndex(index, size);
        return chunks[place / CHUNK][place % CHUNK];
    }
}
