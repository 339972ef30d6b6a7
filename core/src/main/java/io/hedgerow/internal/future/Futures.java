package io.hedgerow.internal.future;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What {@link CompletableFuture} lacks. */
public final class Futures {
    private Futures() {}

    /**
     * As {@code thenApply}, except that a failure is not wrapped in a {@link CompletionException}. So the callbacks of all
     * of Hedgerow's futures see a failure in the same form.
     */
    public static <T, U extends @Nullable Object> CompletableFuture<U> map(
            CompletableFuture<T> source, Function<T, U> function) {
        CompletableFuture<U> mapped = source.newIncompleteFuture();
        source.whenComplete((result, failure) -> {
            try {
                if (failure == null) mapped.complete(function.apply(result));
                else mapped.completeExceptionally(failure);
            } catch (RuntimeException | Error e) {
                mapped.completeExceptionally(e);
            }
        });
        return mapped;
    }

    /** The failure itself, out of the wrapper that a dependent stage puts around it. */
    public static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException
                ? Objects.requireNonNullElse(failure.getCause(), failure)
                : failure;
    }
}
