package io.hedgerow.internal.consensus;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The batches that a core was asked to propose and has not yet seen in the prefix, oldest first, and which of them have
 * yet to be sent on their way.
 */
public final class Backlog {
    private final Map<BatchId, Batch> batches = new LinkedHashMap<>();

    /** It may still hold batches that have been learned since; they are dropped when they come to the front. */
    private final Deque<Batch> unsent = new ArrayDeque<>(0);

    private long progress;

    public void add(Batch batch) {
        if (batches.putIfAbsent(batch.id(), batch) == null) unsent.add(batch);
    }

    /** Takes note of batches that are on their way already, so that a copy that comes later is not sent after them. */
    public void addSent(Value value) {
        for (Batch batch : value.batches()) {
            if (batches.putIfAbsent(batch.id(), batch) != null) unsent.remove(batch);
        }
    }

    public void removeAll(Value learned) {
        if (batches.isEmpty() || learned.batches().isEmpty()) return;
        if (learned.batches().contains(batches.values().iterator().next())) progress++;
        for (Batch batch : learned.batches()) batches.remove(batch.id());
    }

    /**
     * Makes every batch unsent again. Sending all of them, and not only the lost ones, keeps each origin's batches in
     * order.
     */
    public void rewind() {
        unsent.clear();
        for (Batch batch : batches.values()) unsent.add(batch);
    }

    public boolean isEmpty() {
        return batches.isEmpty();
    }

    public boolean hasUnsent() {
        while (!unsent.isEmpty() && !batches.containsKey(unsent.element().id())) unsent.remove();
        return !unsent.isEmpty();
    }

    /** Takes the oldest unsent batches: as many as fill one value. */
    public List<Batch> takeUnsent() {
        List<Batch> taken = new ArrayList<>(unsent.size());
        long bytes = 0;
        while (bytes < Value.FULL_BYTES && hasUnsent()) {
            Batch batch = unsent.remove();
            taken.add(batch);
            bytes += batch.body().length;
        }
        return taken;
    }

    /** A count that grows whenever the oldest batch is decided. It stands still if even one batch is left behind. */
    public long progress() {
        return progress;
    }
}
