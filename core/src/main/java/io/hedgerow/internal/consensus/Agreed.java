package io.hedgerow.internal.consensus;

import io.hedgerow.internal.wire.Encoder;

/**
 * A protocol's replicated state, such as who leads or the last term: a pure function of the decided prefix. The runtime
 * folds each decision into it on every replica, whether or not a core runs there, and saves it in snapshots.
 */
public interface Agreed {
    /**
     * Takes in the prefix up to {@code slot}, whose earlier slots since the last call were all {@link Value#EMPTY}.
     * Replicas cut runs of empty slots differently, so the state at a slot must not depend on where they were cut.
     */
    void fold(long slot, Value value);

    /** The voters as of the prefix. Only a protocol that has its own way to change them ever does. */
    Voters voters();

    void write(Encoder out);

    /**
     * Whether, in a group that commits out of order, the protocol orders only the batches that conflict. It then wants
     * each batch's footprint, and its log may put two that commute against the order in which they were answered.
     */
    default boolean ordersOnlyConflicts() {
        return false;
    }
}
