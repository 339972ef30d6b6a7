package io.hedgerow.internal.consensus;

import java.util.concurrent.TimeUnit;

/**
 * The settings that cores read. Members may differ in them without harm to safety.
 *
 * @param hedgingDelayNanos QuePaxa's delay between ranks, or {@link #MEASURED}
 * @param electionTimeoutNanos how long the other protocols wait for a silent leader or owner, at least
 * @param agreeOnIds whether QuePaxa's origins spread large batches themselves, so that the leader sends only their ids
 * @param pageBytes how many bytes of stored values fill a message; the simulator lowers it to make paging common
 */
public record Tuning(long hedgingDelayNanos, long electionTimeoutNanos, boolean agreeOnIds, int pageBytes) {
    public static final long MEASURED = -1;
    public static final Tuning DEFAULT = new Tuning(MEASURED, TimeUnit.SECONDS.toNanos(1), true);

    public Tuning(long hedgingDelayNanos, long electionTimeoutNanos, boolean agreeOnIds) {
        this(hedgingDelayNanos, electionTimeoutNanos, agreeOnIds, Value.FULL_BYTES);
    }
}
