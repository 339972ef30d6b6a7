package io.hedgerow.api;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A lease that names one member as a group's master, for work that only one may do at a time. At most one member
 * believes itself master at any instant, provided that monotonic clocks keep running and agree in rate within 2%.
 */
public interface Master {
    /**
     * One member's unbroken time as master.
     *
     * @param token greater than that of every earlier tenure; pass it to outside systems so that they can refuse a
     *     master that froze and woke up late
     */
    record Tenure(String member, long token) {}

    /** The tenure last decided, as far as this member knows. Its lease may have run out since. */
    Optional<Tenure> current();

    /** Whether this member holds the lease at this instant. */
    boolean isMine();

    /**
     * Calls the listener with {@link #current} now, and again whenever that or {@link #isMine} changes. Calls come in
     * order, on a callback thread.
     *
     * @return what to run to remove the listener
     */
    Runnable onChange(Consumer<Optional<Tenure>> listener);

    /** Makes the named voter master, and the leader of choice, and keeps it so while it is reachable. Completes once it has the lease. */
    CompletableFuture<Void> handOver(String member);
}
