package io.hedgerow.kv;

import io.hedgerow.kv.internal.LeaseState;
import io.hedgerow.kv.internal.Mapped;
import io.hedgerow.kv.internal.Operations;
import io.hedgerow.kv.internal.State;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.StoreException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The whole store, frozen at one instant. It costs nothing to make, and no later write or compaction affects it, but it
 * keeps alive the memory that those would free. Its methods throw {@link StoreException} for a refused read.
 */
public final class View {
    private final State state;

    View(State state) {
        this.state = state;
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
        return state.history().firstRevision();
    }

    /** What counts against the quota: every version kept and every lease, each with its overhead in memory. */
    public long bytes() {
        return state.bytes();
    }

    public int keyCount() {
        return state.keys().size();
    }

    /** What was given to {@link KeyValueStore#raiseAlarm}, or 0 if no alarm is raised. */
    public long alarm() {
        return state.alarm();
    }

    public Get.Result get(Get get) {
        return (Get.Result) Operations.read(state, get, Allowance.standard()::take);
    }

    /** Every key, in order, without collecting them first. */
    public Iterable<KeyValue> entries() {
        return state.loaded().keys();
    }

    /** Every lease, in the order of their ids. */
    public List<Lease> leases() {
        return new Mapped<>(state.loaded().leases().asList(), LeaseState::lease);
    }

    /** A CRC32C of the keys as they were at a revision. It is the same on every healthy member. */
    public int hash(long revision) {
        CRC32C hash = new CRC32C();
        ByteBuffer numbers = ByteBuffer.allocate(2 * Integer.BYTES + 4 * Long.BYTES);
        for (KeyValue entry : state.loaded().keysAt(revision, KeyRange.ALL, Allowance.standard()::take)) {
            numbers.clear().putInt(entry.key().length()).putInt(entry.value().length());
            numbers.putLong(entry.createRevision()).putLong(entry.modRevision());
            hash.update(numbers.putLong(entry.version()).putLong(entry.lease()).flip());
            entry.key().addTo(hash);
            entry.value().addTo(hash);
        }
        return (int) hash.getValue();
    }
}
