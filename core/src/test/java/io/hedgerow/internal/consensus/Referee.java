package io.hedgerow.internal.consensus;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Sees everything that any member proposes, decides, folds and reads, and fails at the first breach of safety. */
final class Referee {
    final Decisions decisions = new Decisions();
    private final Map<BatchId, Batch> proposed = new HashMap<>();
    private final Map<Long, byte[]> agreedAt = new HashMap<>();
    private final Map<Long, Value> candidates = new HashMap<>();
    private long lastSlotWithBatches;

    void proposed(Batch batch) {
        proposed.put(batch.id(), batch);
    }

    /** Every value but empty that is named for a slot, as its candidate or its decision, must be the same. */
    void candidate(long member, long slot, Value value) {
        Value first = candidates.computeIfAbsent(slot, key -> value);
        require(first.equals(value), "agreement: the slot has another value", member, slot, first, value);
    }

    void decided(long member, long first, long last, Value value) {
        require(first <= last, "an empty range was decided", member, first, last);
        require(decisions.add(first, last, value), "agreement: another value was decided", member, first, last, value);
        if (!value.isEmpty()) candidate(member, first, value);
        for (Batch batch : value.batches()) {
            Batch original = proposed.get(batch.id());
            require(
                    original != null && Arrays.equals(original.body(), batch.body()),
                    "validity: nobody proposed this",
                    member,
                    first,
                    batch);
            lastSlotWithBatches = Math.max(lastSlotWithBatches, first);
        }
    }

    void folded(long member, long slot, byte[] agreed) {
        byte[] first = agreedAt.computeIfAbsent(slot, key -> agreed);
        require(Arrays.equals(first, agreed), "agreement: the folded states differ", member, slot);
    }

    /** The slot that a read which starts now must reach. */
    long freshSlot() {
        return lastSlotWithBatches;
    }

    static void require(boolean holds, String breach, Object... facts) {
        if (!holds) throw new AssertionError(breach + " " + Arrays.toString(facts));
    }
}
