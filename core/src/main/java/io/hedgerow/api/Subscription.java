package io.hedgerow.api;

import java.util.concurrent.CompletableFuture;

/** A listener's hold on a group's events. It is thread-safe. */
public interface Subscription extends AutoCloseable {
    /**
     * Completes when the listener will get no more events: normally after {@link #close}, and otherwise with the cause.
     * That is what the listener threw, or a {@link RejectedException}: {@code NOT_FOUND} if the next events are no longer
     * kept or the subscriber's place is in another history, and {@code STOPPED} if the node, the client or the
     * replica has stopped.
     */
    CompletableFuture<Void> ended();

    /** Ends the subscription. A call of the listener that has begun goes on. It may be repeated. */
    @Override
    void close();
}
