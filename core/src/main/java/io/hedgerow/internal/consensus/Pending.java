package io.hedgerow.internal.consensus;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A {@link Backlog} that knows which of its batches have not yet been sent on their way. */
public final class Pending {
    private final Backlog backlog = new Backlog();
    private final Deque<Batch> unsent = new ArrayDeque<>(0);
    private long turnover;

    public void add(Batch batch) {
        if (backlog.add(batch)) unsent.add(batch);
    }

    /** Takes note of batches that are on their way already, so that a copy that comes later is not sent after them. */
    public void addSent(Value value) {
        for (Batch batch : value.batches()) {
            if (!backlog.add(batch)) unsent.remove(batch);
        }
    }

    public void removeAll(Value learned) {
        if (backlog.isEmpty() || learned.batches().isEmpty()) return;
        if (learned.batches().contains(backlog.oldest())) turnover++;
        backlog.removeAll(learned);
    }

    /** Makes every batch unsent again. Sending all anew, not just the lost ones, keeps each origin's in order. */
    public void rewind() {
        unsent.clear();
        for (Batch batch : backlog) unsent.add(batch);
    }

    public boolean isEmpty() {
        return backlog.isEmpty();
    }

    public boolean hasUnsent() {
        while (!unsent.isEmpty() && backlog.get(unsent.element().id()) == null) unsent.remove();
        return !unsent.isEmpty();
    }

    /** Takes the oldest unsent batches: as many as fill one value. */
    public List<Batch> takeUnsent() {
        List<Batch> batches = new ArrayList<>(unsent.size());
        long bytes = 0;
        while (bytes < Value.FULL_BYTES && hasUnsent()) {
            Batch batch = unsent.remove();
            batches.add(batch);
            bytes += batch.body().length;
        }
        return batches;
    }

    /** Grows whenever the oldest batch is learned, and so stands still if even one is left behind. */
    public long turnover() {
        return turnover;
    }
}
