package io.hedgerow.internal.group.apply;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.history.CommandList;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The apply thread's half of out-of-order commit: which of the batches that the loop offered commute with
 * all that they would pass, or were found ready by the core, and so were applied before their turn.
 */
final class EarlyBatches {
    /** {@code replyHashes} is null if the offer was declined. */
    private record Offer(BatchId id, long @Nullable [] replyHashes) {
        boolean taken() {
            return replyHashes != null;
        }
    }

    /** The offers whose turn has not come, in order. */
    private final Deque<Offer> offers = new ArrayDeque<>(0);

    /** Those of the batches that the last offer passed, since the next is likely to pass them too. */
    private Map<Batch, Footprint> footprints = Map.of();

    /** The hashes of the replies of the ready batches whose turn has not come. Turns may come in another order. */
    private final Map<BatchId, long[]> ready = new HashMap<>(0);

    /**
     * Decides on an offer. Once one is declined, later ones wait behind it, to keep their origin's order.
     *
     * @return where to put the hash of each reply, until the batch's turn gives it a position; null if it is declined
     */
    long @Nullable [] take(Batch batch, List<Batch> passed, Machines machines) {
        boolean taken = (offers.isEmpty() || offers.getLast().taken()) && commutes(batch, passed, machines);
        long[] replyHashes = taken ? new long[CommandList.count(batch.body())] : null;
        offers.add(new Offer(batch.id(), replyHashes));
        return replyHashes;
    }

    /** Notes a batch that needs no such decision, and returns where to put the hash of each reply. */
    long[] takeReady(Batch batch) {
        long[] replyHashes = new long[CommandList.count(batch.body())];
        ready.put(batch.id(), replyHashes);
        return replyHashes;
    }

    /** Whether the state holds commands whose turn has not come. */
    boolean isAhead() {
        return !ready.isEmpty() || (!offers.isEmpty() && offers.element().taken());
    }

    /** Notes that a batch's turn has come, and returns the hashes of its replies if it has been applied already. */
    long @Nullable [] onTurn(BatchId id) {
        if (!ready.isEmpty()) return ready.remove(id);
        if (offers.isEmpty() || !offers.element().id().equals(id)) return null;
        long[] replyHashes = offers.remove().replyHashes();
        if (offers.isEmpty()) footprints = Map.of();
        return replyHashes;
    }

    /** A snapshot has replaced the state, and with it whatever was applied early. */
    void clear() {
        offers.clear();
        ready.clear();
        footprints = Map.of();
    }

    private boolean commutes(Batch batch, List<Batch> passed, Machines machines) {
        Footprint own = Footprint.of(batch, machines);
        if (own.conflictsWithAll()) return false;
        Map<Batch, Footprint> known = footprints;
        footprints = new HashMap<>();
        for (Batch other : passed) {
            Footprint footprint = known.get(other);
            if (footprint == null) footprint = Footprint.of(other, machines);
            footprints.put(other, footprint);
            if (!own.commutesWith(footprint)) return false;
        }
        return true;
    }
}
