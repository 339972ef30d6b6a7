package io.hedgerow.internal.history;

import io.hedgerow.internal.consensus.Batch;
import java.util.BitSet;
import java.util.List;

/**
 * A decision in its place in the history.
 *
 * @param positionBefore the position of the last command before it
 * @param accepted which of the value's batches took effect; the others were repeats, out of turn or out of date
 */
public record Entry(Decision decision, long positionBefore, BitSet accepted) {
    public long slot() {
        return decision.slot();
    }

    public List<Batch> batches() {
        return decision.value().batches();
    }

    /** Whether the batch at this index holds commands for the state machines. */
    public boolean applies(int index) {
        return accepted.get(index) && !Control.isControl(batches().get(index).id());
    }
}
