package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.sim.internal.check.Violation.Promise;
import org.jspecify.annotations.Nullable;

/** One protocol's rules, for one epoch. A step is shown to them just before it takes effect. */
interface Rules {
    /** What to call a message with this tag, if others count on it, so that it must wait for its sender's disk. */
    @Nullable
    String bindingName(int tag);

    /** A message leaves, or reaches its own sender. The decoder stands after the tag. */
    void sends(CoreView core, long to, int tag, Decoder message);

    void stores(CoreView core, long slot, SlotState state);

    void voteSynced(long member, long slot, SlotState state);

    /** {@code news} says that nobody has decided the slot before. */
    void decides(CoreView core, long slot, Value value, boolean news);

    default void storesHeader(CoreView core, byte[] header) {}

    default void headerSynced(long member, byte[] header) {}

    /** The core has just started or learned a decision, and has had its chance to act on that. */
    default void followsPrefix(CoreView core) {}

    default void dropsFrom(CoreView core, long slot) {
        core.broke(Promise.KEPT_WORD, "drops its votes from slot " + slot + " on");
    }

    default void decidesEmpty(CoreView core, long first, long last) {
        core.broke(Promise.REAL_QUORUMS, "decides slots " + first + " to " + last + " without a vote");
    }

    default void namesCandidate(CoreView core, long slot, Value value) {
        core.broke(Promise.SAFE_PROPOSALS, "says that slot " + slot + " can only end as " + value + " or empty");
    }
}
