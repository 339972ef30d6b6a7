package io.hedgerow.internal.env;

import java.util.concurrent.Executor;
import java.util.function.IntConsumer;

/**
 * Runs code that users have attached to futures. Steps start in order; if one blocks for more than a moment, another
 * thread carries on with the rest, up to a bound on such threads. Steps that were handed over before the environment
 * closes still run, and later ones run on the calling thread, so that no future is left hanging.
 */
public interface Callbacks extends Executor {
    /** Runs {@code step} for 0 to {@code count - 1}. */
    void forEach(int count, IntConsumer step);

    @Override
    default void execute(Runnable task) {
        forEach(1, index -> task.run());
    }
}
