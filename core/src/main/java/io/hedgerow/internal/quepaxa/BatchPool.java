package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The batches that this replica holds and has not seen in the prefix. It must get the <em>pending</em> ones decided:
 * its own, and those that others handed it. <em>Spare</em> ones are only kept for a while, so that the leader can
 * propose them by id without sending their bodies.
 */
final class BatchPool {
    /** From this size on, a body is worth sending by name, however few the voters. */
    static final int LARGE_BYTES = 4096;

    private static final long SPARE_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long MAX_SPARE_BYTES = 32L * Value.FULL_BYTES;

    static final class Entry {
        final Batch batch;

        /** When the current leader became responsible for it. */
        long since;

        /** Whether the runtime here proposed it. */
        boolean own;

        /** Whether it dates from an earlier term, so that its latency says little about this leader. */
        boolean carriedOver;

        /** Whether every replica was sent the body. */
        boolean spread;

        /** Whether it was in a slot that another value won. A recorder may have lacked its body. */
        private boolean displaced;

        /** The latest slot in which it was seen proposed. */
        long proposedIn;

        /** A member that may hear of the decision from nobody else. */
        long stranded = Host.NOBODY;

        private boolean learned;

        private Entry(Batch batch, long since) {
            this.batch = batch;
            this.since = since;
        }
    }

    private final Map<BatchId, Entry> pending = new LinkedHashMap<>();
    private final Deque<Entry> unsent = new ArrayDeque<>(1);
    private final Map<BatchId, Entry> spare = new LinkedHashMap<>();
    private final int largeBytes;
    private long spareBytes;

    /** The more copies the leader would have to send, the sooner it pays to go around it. */
    BatchPool(int voters) {
        largeBytes = 2 * LARGE_BYTES / Math.max(2, voters - 1);
    }

    boolean isLarge(Batch batch) {
        return batch.body().length >= largeBytes;
    }

    /** Makes a batch pending, unless it is. */
    Entry add(Batch batch, long now) {
        Entry entry = pending.get(batch.id());
        if (entry == null) {
            entry = new Entry(batch, now);
            pending.put(batch.id(), entry);
            unsent.add(entry);
        }
        return entry;
    }

    void addSpare(Batch batch, long now) {
        if (spare.putIfAbsent(batch.id(), new Entry(batch, now)) == null) spareBytes += batch.body().length;
    }

    @Nullable
    Batch find(BatchId id) {
        Entry entry = pending.get(id);
        if (entry == null) entry = spare.get(id);
        return entry == null ? null : entry.batch;
    }

    void onProposed(List<BatchId> batches, long slot) {
        if (pending.isEmpty()) return;
        for (BatchId batch : batches) {
            Entry entry = pending.get(batch);
            if (entry != null) entry.proposedIn = slot;
        }
    }

    boolean wasSpread(Batch batch) {
        Entry entry = isLarge(batch) ? pending.get(batch.id()) : null;
        return entry != null && entry.spread;
    }

    /** Forgets a batch that is in the prefix, and returns its entry if it was pending. */
    @Nullable
    Entry learned(Batch batch) {
        if (!spare.isEmpty()) removeSpare(batch);
        Entry entry = pending.remove(batch.id());
        if (entry != null) entry.learned = true;
        if (pending.isEmpty()) unsent.clear();
        return entry;
    }

    @Nullable
    Entry oldest() {
        return pending.isEmpty() ? null : pending.values().iterator().next();
    }

    /** The oldest entry that the leader has not been seen to propose beyond a slot. */
    @Nullable
    Entry oldestNotProposedAfter(long slot) {
        for (Entry entry : pending.values()) {
            if (entry.proposedIn <= slot) return entry;
        }
        return null;
    }

    /** Whether some pending batch has yet to be proposed or passed on. */
    boolean hasUnsent() {
        while (!unsent.isEmpty() && unsent.getFirst().learned) unsent.removeFirst();
        return !unsent.isEmpty();
    }

    /** Takes up to a full value of unsent batches, and returns those that pass the test. */
    List<Batch> takeUnsent(Predicate<Entry> wanted) {
        List<Batch> batches = new ArrayList<>(Math.min(unsent.size(), 16));
        long bytes = 0;
        while (bytes < Value.FULL_BYTES && hasUnsent()) {
            Entry entry = unsent.removeFirst();
            if (wanted.test(entry)) bytes += include(entry, batches);
        }
        return inSequence(batches);
    }

    /** Up to a full value of the oldest pending batches that pass the test, sent or not. */
    List<Batch> oldest(Predicate<Entry> wanted) {
        List<Batch> batches = new ArrayList<>();
        long bytes = 0;
        for (Entry entry : pending.values()) {
            if (bytes >= Value.FULL_BYTES) break;
            if (wanted.test(entry)) bytes += include(entry, batches);
        }
        return inSequence(batches);
    }

    /**
     * Has every pending batch proposed again, and with its body. A recorder that had to ask for that would lose a round
     * trip, in which a follower could fill the slot again, and so on for ever.
     */
    void onSlotLost() {
        for (Entry entry : pending.values()) entry.displaced = true;
        rewind();
    }

    boolean wasDisplaced(Batch batch) {
        Entry entry = pending.get(batch.id());
        return entry != null && entry.displaced;
    }

    /** Makes every pending batch unsent again. */
    void rewind() {
        unsent.clear();
        unsent.addAll(pending.values());
    }

    /**
     * Starts over for a new term. Other members will send their batches to the new leader, so only a replica that will
     * propose keeps them.
     */
    void restart(long now, boolean keepOthers) {
        pending.values().removeIf(entry -> !entry.own && !keepOthers);
        for (Entry entry : pending.values()) {
            entry.since = now;
            entry.carriedOver = true;
        }
        rewind();
    }

    /** Drops the spare batches that are too old or too many, and returns when to look again. */
    long evict(long now) {
        while (!spare.isEmpty()) {
            Entry oldest = spare.values().iterator().next();
            if (now < oldest.since + SPARE_NANOS && spareBytes <= MAX_SPARE_BYTES) return oldest.since + SPARE_NANOS;
            removeSpare(oldest.batch);
        }
        return Host.NEVER;
    }

    private void removeSpare(Batch batch) {
        if (spare.remove(batch.id()) != null) spareBytes -= batch.body().length;
    }

    private static long include(Entry entry, List<Batch> batches) {
        batches.add(entry.batch);
        return 64L + entry.batch.body().length;
    }

    /** The runtime drops a batch that overtakes an earlier one of its origin. */
    private static List<Batch> inSequence(List<Batch> batches) {
        if (batches.size() > 1) batches.sort(Comparator.comparing(Batch::id));
        return batches;
    }
}
