package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.sim.internal.check.Violation.Promise;

/** The rules of a protocol that votes on instances, which get their slots only afterwards. */
interface InstanceRules extends Rules {
    /** Returns whether the write is a new promise. */
    boolean storesInstance(CoreView core, long key, SlotState state);

    /** It may be told of one write more than once. */
    void instanceSynced(long member, long key, SlotState state);

    /** Whether the instance was decided in a slot up to this one. */
    boolean isInPrefix(long key, long prefix);

    void reportsReady(CoreView core, Batch batch);

    @Override
    default void stores(CoreView core, long slot, SlotState state) {
        core.broke(Promise.SAFE_PROPOSALS, "votes in slot " + slot + ", though only instances are voted on");
    }

    @Override
    default void voteSynced(long member, long slot, SlotState state) {}
}
