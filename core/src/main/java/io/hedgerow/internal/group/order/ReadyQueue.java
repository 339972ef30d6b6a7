package io.hedgerow.internal.group.order;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.propose.Submitter;
import io.hedgerow.internal.history.Control;
import io.hedgerow.internal.history.History;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Out-of-order commit for a protocol that orders only conflicts. Its core reports batches as {@linkplain Host#ready
 * ready} before they have a slot. This queues those that will take effect, and has them applied as far as this
 * member's last one. Other origins' batches go too, since this member's may depend on them. It belongs to the loop.
 */
final class ReadyQueue {
    private final History history;
    private final Submitter submitter;
    private final Applier applier;

    /** In the core's order, until they are in the history. */
    private final Map<BatchId, Batch> queue = new LinkedHashMap<>(0);

    private final Map<Long, BatchId> lastOfOrigin = new HashMap<>(0);

    /** The batches that the state machines hold ahead of the prefix. Unlike the queue, this outlives a core. */
    private final Set<BatchId> applied = new HashSet<>(0);

    private @Nullable DecidedSlots source;
    private @Nullable BatchId lastOwn;

    ReadyQueue(History history, Submitter submitter, Applier applier) {
        this.history = history;
        this.submitter = submitter;
        this.applier = applier;
    }

    boolean isAhead() {
        return !applied.isEmpty();
    }

    boolean hasApplied(BatchId id) {
        return applied.contains(id);
    }

    /**
     * Takes what the core has reported in this step. It must be judged before the history moves again: a batch that is
     * out of turn now will be dropped in its slot, even if its turn seems to have come a moment later.
     */
    void take(@Nullable DecidedSlots decided) {
        if (decided != source) { // a new core reports everything again
            source = decided;
            queue.clear();
            lastOfOrigin.clear();
            lastOwn = null;
        }
        if (decided == null) return;
        for (Batch batch : decided.takeReady()) {
            BatchId id = batch.id();
            if (!willTakeEffect(id)) continue;
            queue.put(id, batch);
            lastOfOrigin.put(id.origin(), id);
            if (submitter.isOwn(id)) lastOwn = id;
        }
    }

    /** Has the queue applied as far as any caller on this member waits for it. */
    void offer() {
        if (lastOwn == null || applied.contains(lastOwn) || !queue.containsKey(lastOwn)) return;
        for (Batch batch : queue.values()) {
            BatchId id = batch.id();
            if (applied.add(id)) applier.applyReady(batch, submitter.isOwn(id) ? submitter.answerEarly(id) : null);
            if (id.equals(lastOwn)) return;
        }
    }

    void tookEffect(BatchId id) {
        queue.remove(id);
        applied.remove(id);
        lastOfOrigin.remove(id.origin(), id);
    }

    void stateReplaced() {
        applied.clear();
    }

    /** The history's own test, as it will turn out once the queue is in the history. */
    private boolean willTakeEffect(BatchId id) {
        if (Control.isControl(id) || !history.configuration().includes(id.origin())) return false;
        BatchId last = lastOfOrigin.get(id.origin());
        BatchId before = new BatchId(id.origin(), id.incarnation(), id.sequence() - 1);
        if (last != null) return id.sequence() == 1 ? id.incarnation() > last.incarnation() : last.equals(before);
        return !history.isPast(id) && (id.sequence() == 1 || history.isPast(before));
    }
}
