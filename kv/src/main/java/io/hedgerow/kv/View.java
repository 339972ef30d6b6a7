package io.hedgerow.kv;

import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.internal.Contents;
import io.hedgerow.kv.internal.LeaseState;
import io.hedgerow.kv.internal.Listings;
import io.hedgerow.kv.internal.Mapped;
import io.hedgerow.kv.internal.Operations;
import io.hedgerow.kv.internal.State;
import io.hedgerow.kv.internal.rows.Address;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.Outline;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.lang.ref.Reference;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The whole store, frozen at one instant. It costs little to make, and no later write or compaction affects it, but it
 * keeps the memory or disk that those would free until it is closed or unreachable. Its reads run on the caller's thread, may
 * wait for the disk, and throw {@link StoreException} if they are refused. A view of a store on disk ends when its member stops
 * or replaces its copy.
 */
public final class View implements AutoCloseable {
    private final State state;

    private final Listings listings;
    private final Runnable release;
    private volatile boolean closed;

    View(State state, Listings listings) {
        this.state = state;
        this.listings = listings;
        release = state.rows().retainFor(this);
    }

    /** 1 for a new store, and one more for each request that changed any key. */
    public long revision() {
        return state.revision();
    }

    /** The revision of the last compaction, or -1. */
    public long compactedRevision() {
        return state.compacted();
    }

    /** The oldest revision that a watch can start from. */
    public long oldestWatchableRevision() {
        return state.firstRevision();
    }

    /** What counts against the quota: every version kept and every lease, each with a fixed overhead. */
    public long bytes() {
        return state.bytes();
    }

    public int keyCount() {
        return (int) Math.min(Integer.MAX_VALUE, state.keyCount());
    }

    /** What was given to {@link KeyValueStore#raiseAlarm}, or 0 if no alarm is raised. */
    public long alarm() {
        return state.alarm();
    }

    public Accounts accounts() {
        return state.accounts();
    }

    public Get.Result get(Get get) {
        return (Get.Result) read(() -> Operations.read(state, get, listings, Allowance.standard()::take));
    }

    /** Every key, in order, without collecting them first. */
    public Iterable<KeyValue> entries() {
        state.loaded();
        return Entries::new;
    }

    /** Shows every key, and every deletion of the newest revision, without reading the keys' values. */
    public void outline(Consumer<Outline> visitor) {
        read(() -> {
            Contents.outline(state, visitor);
            return state;
        });
    }

    /** The whole of a version that {@link #outline} showed. */
    public KeyValue entry(long modRevision, long index) {
        return read(() -> Contents.entry(state, new Address(modRevision, index)));
    }

    /** Every lease, in the order of their ids. */
    public List<Lease> leases() {
        return new Mapped<>(state.loaded().leases().asList(), LeaseState::lease);
    }

    /** A CRC32C of the keys as they were at a revision. It is the same on every healthy member. */
    public int hash(long revision) {
        return read(() -> Contents.hash(state, revision));
    }

    /** Lets go of the keys. The counters and leases can still be asked for. */
    @Override
    public void close() {
        closed = true;
        release.run();
    }

    private <T> T read(Supplier<T> reader) {
        if (closed) throw new StoreException(Reason.CLOSED);
        try {
            return state.loaded().rows().serve(reader);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Reads a page at a time, so that one which is abandoned holds no cursor. */
    private final class Entries implements Iterator<KeyValue> {
        private Iterator<KeyValue> page = Collections.emptyIterator();
        private KeyRange rest = KeyRange.ALL;

        @Override
        public boolean hasNext() {
            if (page.hasNext()) return true;
            List<KeyValue> next = read(() -> Contents.page(state, rest));
            if (!next.isEmpty()) rest = rest.after(next.get(next.size() - 1).key());
            page = next.iterator();
            return page.hasNext();
        }

        @Override
        public KeyValue next() {
            if (!hasNext()) throw new NoSuchElementException();
            return page.next();
        }
    }
}
