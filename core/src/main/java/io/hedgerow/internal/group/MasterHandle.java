package io.hedgerow.internal.group;

import io.hedgerow.api.Master;
import io.hedgerow.internal.env.Environment;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Shows the master lease to users' threads. */
final class MasterHandle implements Master {
    private final Environment environment;
    private final Function<String, CompletableFuture<Void>> handOver;
    private final List<Consumer<Optional<Tenure>>> listeners = new CopyOnWriteArrayList<>();
    private volatile Optional<Tenure> current = Optional.empty();
    private volatile long mineUntil;

    /** The last notification, which the next waits for so that a blocked listener cannot be overtaken. */
    private CompletableFuture<?> notified = CompletableFuture.completedFuture(null);

    MasterHandle(Environment environment, Function<String, CompletableFuture<Void>> handOver) {
        this.environment = environment;
        this.handOver = handOver;
    }

    /** Called on the loop. {@code until} is 0 unless this member holds the lease. */
    void publish(@Nullable Tenure tenure, long until) {
        boolean changed = !Objects.equals(tenure, current.orElse(null)) || (until == 0) != (mineUntil == 0);
        if (changed) {
            mineUntil = 0;
            current = Optional.ofNullable(tenure);
        }
        mineUntil = until;
        if (changed) listeners.forEach(this::notify);
    }

    @Override
    public Optional<Tenure> current() {
        return current;
    }

    @Override
    public boolean isMine() {
        return environment.loop().nanoTime() < mineUntil;
    }

    @Override
    public Runnable onChange(Consumer<Optional<Tenure>> listener) {
        listeners.add(listener);
        notify(listener);
        return () -> listeners.remove(listener);
    }

    @Override
    public CompletableFuture<Void> handOver(String member) {
        return handOver.apply(member);
    }

    private synchronized void notify(Consumer<Optional<Tenure>> listener) {
        Optional<Tenure> tenure = current;
        notified = notified.whenCompleteAsync(
                (result, failure) -> {
                    if (listeners.contains(listener)) listener.accept(tenure);
                },
                environment.callbacks());
    }
}
