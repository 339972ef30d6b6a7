package io.hedgerow.internal.consensus;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The batches that a core was asked to propose and has not yet seen in the prefix, oldest first. */
public final class Backlog implements Iterable<Batch> {
    private final Map<BatchId, Batch> batches = new LinkedHashMap<>();

    /** Returns whether the batch is new here. */
    public boolean add(Batch batch) {
        return batches.putIfAbsent(batch.id(), batch) == null;
    }

    public void removeAll(Value learned) {
        for (Batch batch : learned.batches()) batches.remove(batch.id());
    }

    public @Nullable Batch get(BatchId id) {
        return batches.get(id);
    }

    public @Nullable Batch oldest() {
        return isEmpty() ? null : iterator().next();
    }

    public boolean isEmpty() {
        return batches.isEmpty();
    }

    @Override
    public Iterator<Batch> iterator() {
        return batches.values().iterator();
    }
}
