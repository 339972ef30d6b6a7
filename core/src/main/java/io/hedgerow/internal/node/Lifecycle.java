package io.hedgerow.internal.node;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RemovedException;
import io.hedgerow.internal.cluster.DirectoryCalls;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether a node is ready or stopping, and the futures that tell its user. It belongs to the loop. */
final class Lifecycle implements DirectoryCalls.NodeStatus {
    private static final Logger LOG = LoggerFactory.getLogger(Lifecycle.class);
    private static final long CLOSE_SECONDS = 5;

    /** The two ways to stop the node's parts. Each future completes once the log and the state machines are closed. */
    interface Parts {
        /** Stops in good order, and saves what is unsaved. */
        CompletableFuture<Void> close(String message);

        /** Ends the open calls, and saves and sends nothing more. It may be repeated. */
        CompletableFuture<Void> abandon(String message);
    }

    final CompletableFuture<Void> ready;
    final CompletableFuture<Void> stopped;
    final CompletableFuture<Void> partsClosed = new CompletableFuture<>();

    private final String name;
    private final Parts parts;
    private final Loop loop;
    private final Executor callbacks;
    private final Object closing = new Object();
    private boolean isReady;
    private boolean removed;
    private boolean stopping;

    Lifecycle(String name, Parts parts, Loop loop, Executor callbacks) {
        this.name = name;
        this.parts = parts;
        this.loop = loop;
        this.callbacks = callbacks;
        ready = loop.newFuture();
        stopped = loop.newFuture();
    }

    @Override
    public boolean isReady() {
        return isReady;
    }

    @Override
    public boolean wasRemoved() {
        return removed;
    }

    boolean isStopping() {
        return stopping;
    }

    void becomeReady() {
        if (isReady) return;
        isReady = true;
        callbacks.execute(() -> ready.complete(null));
    }

    /** Stops a moment later, so that a call by which this member removed itself can still succeed. */
    void leave(String why) {
        if (removed) return;
        removed = true;
        loop.schedule(Ticks.NANOS, () -> stopForGood(why));
    }

    void stopForGood(String why) {
        String message = describe(why);
        stop(
                why,
                why.equals(Membership.WHY_RETIRED)
                        ? new RemovedException(message)
                        : new IllegalStateException(message));
    }

    void storageFailed(Exception cause) {
        String why = "its storage failed (" + cause
                + "); once the disk is sound, start it again to recover from what was saved";
        stop(why, new IOException(describe(why), cause));
    }

    /** Stops after a step was cut short, when what is in memory cannot be trusted. It may be run again. */
    void crashed(Throwable cause) {
        String message = describe(Fuse.explain(cause));
        try {
            LOG.error("{}", message, cause);
            parts.abandon(message).thenRun(() -> partsClosed.complete(null));
        } finally {
            announceStop(message, new IllegalStateException(message, cause));
        }
    }

    void stop(String why, @Nullable Exception failure) {
        if (stopping) return;
        stopping = true;
        String message = describe(why);
        if (failure != null) LOG.error("{}", message);
        parts.close(message).thenRun(() -> partsClosed.complete(null));
        announceStop(message, failure);
    }

    /** For any thread. The future completes once the parts are closed. */
    CompletableFuture<Void> requestStop() {
        loop.execute(() -> stop("it was closed", null));
        return partsClosed.copy();
    }

    /** Waits, on a user's thread, for the parts to close, and then lets go of the port, the files and the threads. */
    void close(Transport transport, Environment environment) {
        synchronized (closing) {
            if (!partsClosed.isDone()) requestStop();
            release(transport, environment);
        }
        stopped.complete(null);
    }

    private void release(Transport transport, Environment environment) {
        // A state machine that is stuck must not keep the port and the directory for ever.
        partsClosed.completeOnTimeout(null, CLOSE_SECONDS, TimeUnit.SECONDS).join();
        try {
            transport.close();
        } catch (IOException e) {
            LOG.warn("Could not close the transport", e);
        }
        environment.close();
    }

    private void announceStop(String message, @Nullable Exception failure) {
        callbacks.execute(() -> {
            ready.completeExceptionally(new RejectedException(RejectedException.Reason.STOPPED, message));
            if (failure != null) stopped.completeExceptionally(failure);
        });
    }

    private String describe(String why) {
        return "'" + name + "' stopped: " + why;
    }
}
