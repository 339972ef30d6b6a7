package io.hedgerow.server.memory;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Bounds what slow readers keep alive. A response that is being sent shares its keys and values with the store, and costs
 * nothing until a compaction or a newer snapshot drops them there. From then on they take the store's room, and once the
 * store needs that again, the oldest reader is cut off.
 */
public final class OldVersions {
    private final Set<Pin> oldestFirst = new LinkedHashSet<>();
    private long pinnedAtMost;
    private volatile long freed;
    private volatile long kept;

    OldVersions() {}

    /**
     * Counts a reader until its pin is closed.
     *
     * @param bytes the most that it can keep alive
     * @param onEviction run on the apply thread to cut it off; the store does not grow until that returns
     */
    public synchronized Pin pin(long bytes, Runnable onEviction) {
        Pin pin = new Pin(bytes, freed, onEviction);
        oldestFirst.add(pin);
        pinnedAtMost += bytes;
        return pin;
    }

    /** The most that readers keep alive and the store does not. */
    long kept() {
        return kept;
    }

    /** The store has let go of so many bytes, perhaps none, and leaves so much room for readers. */
    void storeChanged(long freedBytes, long room) {
        if (freedBytes == 0 && kept <= room) return;
        List<Runnable> evictions = new ArrayList<>();
        synchronized (this) {
            freed += freedBytes;
            recount();
            while (kept > room && !oldestFirst.isEmpty()) {
                Pin oldest = oldestFirst.iterator().next();
                oldest.close();
                evictions.add(oldest.onEviction);
            }
        }
        evictions.forEach(Runnable::run);
    }

    private void recount() {
        kept = oldestFirst.isEmpty()
                ? 0
                : Math.min(pinnedAtMost, freed - oldestFirst.iterator().next().freedBefore);
    }

    /** One reader. */
    public final class Pin {
        private final long bytes;
        private final long freedBefore;
        private final Runnable onEviction;

        private Pin(long bytes, long freedBefore, Runnable onEviction) {
            this.bytes = bytes;
            this.freedBefore = freedBefore;
            this.onEviction = onEviction;
        }

        public void close() {
            synchronized (OldVersions.this) {
                if (oldestFirst.remove(this)) pinnedAtMost -= bytes;
                recount();
            }
        }
    }
}
