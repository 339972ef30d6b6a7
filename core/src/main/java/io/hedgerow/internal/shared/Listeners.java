package io.hedgerow.internal.shared;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells users' listeners of a value's changes, in order and on a callback thread. Thread-safe. */
public final class Listeners<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);

    private final Executor callbacks;
    private final Supplier<T> current;
    private final List<Consumer<T>> listeners = new CopyOnWriteArrayList<>();

    /** The last notice, which the next waits for so that a blocked listener cannot be overtaken. */
    private CompletableFuture<?> told = CompletableFuture.completedFuture(null);

    public Listeners(Executor callbacks, Supplier<T> current) {
        this.callbacks = callbacks;
        this.current = current;
    }

    /** Tells the listener the present value, and returns what removes it. */
    public Runnable add(Consumer<T> listener) {
        listeners.add(listener);
        tell(listener);
        return () -> listeners.remove(listener);
    }

    public void changed() {
        listeners.forEach(this::tell);
    }

    private synchronized void tell(Consumer<T> listener) {
        T value = current.get();
        Runnable notice = () -> {
            if (listeners.contains(listener)) listener.accept(value);
        };
        told = told.thenRunAsync(notice, callbacks).exceptionally(failure -> {
            LOG.error("A listener failed", failure);
            return null;
        });
    }
}
