package io.hedgerow.sim.internal.world;

import org.jspecify.annotations.Nullable;

/** Stands for any {@link Error} that the JVM may throw in the middle of a step. */
public final class InjectedError extends OutOfMemoryError {
    private static final long serialVersionUID = 1;

    InjectedError(String where) {
        super("simulated, " + where);
    }

    /** Whether it is the failure, or one of its causes. */
    public static boolean isBehind(@Nullable Throwable failure) {
        return failure != null && (failure instanceof InjectedError || isBehind(failure.getCause()));
    }
}
