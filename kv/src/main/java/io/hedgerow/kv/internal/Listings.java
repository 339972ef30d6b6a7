package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The trees of reads that have pages left. Without them, every page of a list at a fixed revision would undo all the
 * changes since. They change no result, so each member keeps its own, and gives them up when memory is short.
 */
public final class Listings {
    private static final int KEPT = 64;

    private record Listing(long revision, KeyRange range, SoftReference<Tree<Bytes, KeyValue>> keys) {
        boolean serves(long wantedRevision, KeyRange wanted) {
            return revision == wantedRevision && range.covers(wanted);
        }
    }

    private final Deque<Listing> newestFirst = new ArrayDeque<>();

    /** A tree that is right within the range at the revision, if one is kept. */
    synchronized @Nullable Tree<Bytes, KeyValue> find(long revision, KeyRange range) {
        for (Listing listing : newestFirst) {
            if (listing.serves(revision, range)) return listing.keys().get();
        }
        return null;
    }

    /** Keeps the tree of a page that has more after it. */
    synchronized void keep(long revision, KeyRange range, Tree<Bytes, KeyValue> keys) {
        KeyRange widest = range;
        for (var kept = newestFirst.iterator(); kept.hasNext(); ) {
            Listing listing = kept.next();
            if (!listing.serves(revision, range)) continue;
            if (keys.equals(listing.keys().get())) widest = listing.range();
            kept.remove();
        }
        newestFirst.addFirst(new Listing(revision, widest, new SoftReference<>(keys)));
        if (newestFirst.size() > KEPT) newestFirst.removeLast();
    }

    /** Lets go of the versions that a compaction has dropped. */
    public synchronized void forgetBefore(long revision) {
        newestFirst.removeIf(listing -> listing.revision() < revision);
    }
}
