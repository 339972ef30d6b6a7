package io.hedgerow.internal.group.order;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.invariant.InvariantViolation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one core has reported of the slots beyond the prefix, in any order, until the history takes it in. No two
 * decisions here share a slot, and a report that contradicts an earlier one is an {@link InvariantViolation}.
 */
final class DecidedSlots {
    /** By their last slot. */
    private final NavigableMap<Long, Decision> decided = new TreeMap<>();

    private final NavigableMap<Long, Value> candidates = new TreeMap<>();
    private List<Batch> ready = List.of();
    private long sizeBytes;

    /** A new decision swallows the empty runs that it overlaps. */
    void add(Decision decision) {
        long previous = decision.previous();
        long last = decision.slot();
        for (Map.Entry<Long, Decision> other = decided.higherEntry(previous);
                other != null && other.getValue().previous() < last;
                other = decided.higherEntry(previous)) {
            Decision known = other.getValue();
            if (!known.value().equals(decision.value())) throw new InvariantViolation("disagreement", known, decision);
            decided.remove(known.slot());
            sizeBytes -= known.value().sizeBytes();
            previous = Math.min(previous, known.previous());
            last = Math.max(last, known.slot());
        }
        decided.put(last, new Decision(previous, last, decision.value()));
        sizeBytes += decision.value().sizeBytes();
    }

    void addCandidate(long slot, Value value) {
        candidates.put(slot, value);
    }

    void addReady(Batch batch) {
        if (ready.isEmpty()) ready = new ArrayList<>();
        ready.add(batch);
    }

    /** The batches that the core has reported as ready since the last call, in its order. */
    List<Batch> takeReady() {
        List<Batch> taken = ready;
        ready = List.of();
        return taken;
    }

    /** Whether the slot after the prefix is decided. */
    boolean hasNext(long prefix) {
        return following(prefix) != null;
    }

    /** The decision that follows the prefix, joined to the empty ones before it so that they cost no entry. */
    @Nullable
    Decision next(long prefix) {
        Decision next = following(prefix);
        if (next == null) return null;
        while (next.value().isEmpty()) {
            Decision further = following(next.slot());
            if (further == null) break;
            next = further;
        }
        return new Decision(prefix, next.slot(), next.value());
    }

    /** The decision that comes right after a slot, if there is one. */
    @Nullable
    Decision following(long slot) {
        Map.Entry<Long, Decision> next = decided.higherEntry(slot);
        return next != null && next.getValue().follows(slot) ? next.getValue() : null;
    }

    /** The one value but empty that a slot can end as, if the core has named it. */
    @Nullable
    Value candidateAt(long slot) {
        return candidates.get(slot);
    }

    /** Checks what the prefix has taken in, from whatever source, against what the core said, and forgets up to there. */
    void learned(Decision decision) {
        Value candidate = candidates.get(decision.slot());
        if (candidate != null && !decision.value().isEmpty() && !candidate.equals(decision.value())) {
            throw new InvariantViolation("a slot ended as neither its candidate nor empty", candidate, decision);
        }
        while (!candidates.isEmpty() && candidates.firstKey() <= decision.slot()) candidates.pollFirstEntry();
        Decision own = decided.get(decision.slot());
        if (own != null && !own.value().equals(decision.value()))
            throw new InvariantViolation("disagreement", own, decision);
        while (!decided.isEmpty() && decided.firstKey() <= decision.slot()) {
            sizeBytes -= decided.pollFirstEntry().getValue().value().sizeBytes();
        }
    }

    long sizeBytes() {
        return sizeBytes;
    }
}
