package io.hedgerow.server.http;

import io.netty.channel.EventLoop;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stops the server's threads at the first {@link Error}. Netty and futures would log it or swallow it, and go on from a
 * step that is half done: a watch might skip an event, or a response might have a gap and look whole.
 */
final class Fuse {
    private static final int DEEPEST_CAUSE = 8;

    private final Consumer<Throwable> onBlown;
    private volatile boolean blown;

    Fuse(Consumer<Throwable> onBlown) {
        this.onBlown = onBlown;
    }

    boolean isBlown() {
        return blown;
    }

    void blow(Throwable cause) {
        blown = true;
        onBlown.accept(cause);
    }

    /** Blows if a failure is an error or was caused by one. */
    void check(@Nullable Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
            if (cause instanceof Error) {
                blow(cause);
                return;
            }
        }
    }

    void run(Runnable task) {
        try {
            if (!blown) task.run();
        } catch (Error fatal) {
            blow(fatal);
        }
    }

    /** Runs a task on a loop, unless that is stopping. Any thread may call. */
    void execute(EventLoop loop, Runnable task) {
        try {
            if (!loop.isShuttingDown()) loop.execute(() -> run(task));
        } catch (RejectedExecutionException stopped) {
            if (!loop.isShuttingDown()) throw stopped;
        } catch (Error fatal) {
            blow(fatal);
        }
    }
}
