package io.hedgerow.sim.internal.run;

import io.hedgerow.sim.internal.check.Violation;
import java.util.NavigableMap;
import java.util.Optional;

/**
 * How one seed's run ended.
 *
 * @param counts of calls, faults, and the events that the nodes counted
 * @param fingerprint equal for equal runs
 * @param failure a {@link Violation}, or whatever a node let escape
 */
public record Outcome(
        long seed,
        int founders,
        long simulatedNanos,
        long fingerprint,
        NavigableMap<String, Long> counts,
        Optional<Throwable> failure) {
    /** Whether it failed for want of progress, with nothing wrong done. */
    public boolean stalled() {
        return failure.orElse(null) instanceof Violation violation && violation.promise() == Violation.Promise.PROGRESS;
    }
}
