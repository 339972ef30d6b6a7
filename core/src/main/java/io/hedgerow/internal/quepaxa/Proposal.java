package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Value;
import org.jspecify.annotations.Nullable;

/** A value with a priority. Two proposals are equal only if both parts are. */
record Proposal(long priority, Value value) {
    /** The priority that only a slot's leader may use, in its first step, and for one value. */
    static final long TOP = Long.MAX_VALUE;

    /** The greater of two proposals, where an absent one is below all. */
    static Proposal max(@Nullable Proposal one, Proposal other) {
        if (one == null) return other;
        if (one.priority != other.priority) return one.priority > other.priority ? one : other;
        // Ties go by the value, not by who proposed it, which a restart would forget.
        return one.value.equals(other.value) || one.value.id().compareTo(other.value.id()) > 0 ? one : other;
    }
}
