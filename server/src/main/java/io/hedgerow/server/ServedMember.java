package io.hedgerow.server;

import java.util.concurrent.CompletableFuture;

/** What {@code serve} runs: a {@link Server} or a {@link WitnessServer}. */
public interface ServedMember extends AutoCloseable {
    /** Ends the member for a cause that it cannot go on from. Clients and probes find it dead. Any thread may call. */
    void fail(Throwable cause);

    /** Completes after {@link #close}, or with the cause if the member cannot go on. */
    CompletableFuture<Void> stopped();

    @Override
    void close();
}
