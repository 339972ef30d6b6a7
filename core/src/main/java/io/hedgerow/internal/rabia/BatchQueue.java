package io.hedgerow.internal.rabia;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Host;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The batches that wait for a slot, with their bodies, in an order that all voters share. It lives in memory alone.
 * Forgetting another voter's batch is safe, since that voter offers it until it is decided.
 */
final class BatchQueue {
    private static final int MAX_BATCHES = 1024;
    private static final long MAX_BYTES = 32 << 20;
    private static final int REMEMBERED_DECISIONS = 64;

    private final Host<?> host;
    private final NavigableSet<StampedBatch> ordered = new TreeSet<>();
    private final Map<BatchId, StampedBatch> byId = new HashMap<>();

    /** The batches that this voter must get decided, oldest first. */
    private final Set<BatchId> own = new LinkedHashSet<>();

    /** The slots of the latest decided batches. The host cannot tell that a control command has been decided. */
    private final Map<BatchId, Long> decidedIn = new LinkedHashMap<>(4, 0.75f, true);

    private long bytes;
    private long oldestOwnChanges;

    BatchQueue(Host<?> host) {
        this.host = host;
    }

    /** Queues a batch that the runtime has given this voter, and returns it with its stamp. */
    StampedBatch addOwn(Batch batch) {
        own.add(batch.id());
        return put(new StampedBatch(host.prefix(), batch));
    }

    /** Whether a batch still needs a slot, given that a voter with this prefix thought so. */
    boolean isUndecided(BatchId id, long theirPrefix) {
        return !host.hasTakenEffect(id) && decidedIn.getOrDefault(id, 0L) <= theirPrefix;
    }

    /** Queues a batch, or lowers its stamp. Returns false if that takes a body which is neither here nor given. */
    boolean add(StampedBatch offered) {
        if (offered.batch() == null && !byId.containsKey(offered.id())) return false;
        put(offered);
        if (isOverfull()) shed();
        return true;
    }

    @Nullable
    StampedBatch get(BatchId id) {
        return byId.get(id);
    }

    /**
     * The batch to propose. One whose origin has since restarted and written can no longer take effect, and the others
     * refuse to queue it. If it stayed at the head, a bare quorum would never again agree on a proposal.
     */
    @Nullable
    StampedBatch head() {
        while (!ordered.isEmpty() && host.hasTakenEffect(ordered.first().id())) {
            host.count("rabia.stale_head_dropped");
            remove(ordered.first().id());
        }
        return ordered.isEmpty() ? null : ordered.first();
    }

    void decided(BatchId id, long slot) {
        remove(id);
        decidedIn.merge(id, slot, Math::max);
        if (decidedIn.size() > REMEMBERED_DECISIONS)
            decidedIn.remove(decidedIn.keySet().iterator().next());
    }

    boolean hasOwn() {
        return !own.isEmpty();
    }

    List<StampedBatch> oldestOwn(int limit) {
        return own.stream().limit(limit).map(byId::get).toList();
    }

    /** A number that changes whenever this voter's oldest batch leaves. */
    long ownProgress() {
        return oldestOwnChanges;
    }

    private StampedBatch put(StampedBatch offered) {
        StampedBatch known = byId.get(offered.id());
        if (known != null && known.stamp() <= offered.stamp()) return known;
        StampedBatch entry = known == null ? offered : new StampedBatch(offered.stamp(), known.id(), known.batch());
        if (known == null) bytes += entry.bodyBytes();
        else ordered.remove(known);
        ordered.add(entry);
        byId.put(entry.id(), entry);
        return entry;
    }

    private void remove(BatchId id) {
        StampedBatch entry = byId.remove(id);
        if (entry == null) return;
        ordered.remove(entry);
        bytes -= entry.bodyBytes();
        if (!own.isEmpty() && own.iterator().next().equals(id)) oldestOwnChanges++;
        own.remove(id);
    }

    private boolean isOverfull() {
        return ordered.size() > MAX_BATCHES || bytes > MAX_BYTES;
    }

    /** Forgets other voters' batches from the tail, but never the head, on which the voters must agree. */
    private void shed() {
        Iterator<StampedBatch> tail = ordered.tailSet(ordered.first(), false).descendingIterator();
        while (isOverfull() && tail.hasNext()) {
            StampedBatch entry = tail.next();
            if (own.contains(entry.id())) continue;
            tail.remove();
            remove(entry.id());
            host.count("rabia.batch_shed");
        }
    }
}
