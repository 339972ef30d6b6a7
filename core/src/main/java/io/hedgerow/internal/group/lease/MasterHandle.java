package io.hedgerow.internal.group.lease;

import io.hedgerow.api.Master;
import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.shared.Listeners;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Shows the master lease to users' threads. */
public final class MasterHandle implements Master {
    private final Loop clock;
    private final Function<String, CompletableFuture<Void>> handOver;
    private final Listeners<Optional<Tenure>> listeners;
    private volatile Optional<Tenure> current = Optional.empty();
    private volatile long mineUntil;

    public MasterHandle(Loop clock, Callbacks callbacks, Function<String, CompletableFuture<Void>> handOver) {
        this.clock = clock;
        this.handOver = handOver;
        listeners = new Listeners<>(callbacks, () -> current);
    }

    /** Called on the loop. {@code until} is 0 unless this member holds the lease. */
    void publish(@Nullable Tenure tenure, long until) {
        boolean changed = !Objects.equals(tenure, current.orElse(null)) || (until == 0) != (mineUntil == 0);
        if (changed) {
            mineUntil = 0;
            current = Optional.ofNullable(tenure);
        }
        mineUntil = until;
        if (changed) listeners.changed();
    }

    @Override
    public Optional<Tenure> current() {
        return current;
    }

    @Override
    public boolean isMine() {
        return clock.nanoTime() < mineUntil;
    }

    @Override
    public Runnable onChange(Consumer<Optional<Tenure>> listener) {
        return listeners.add(listener);
    }

    @Override
    public CompletableFuture<Void> handOver(String member) {
        return handOver.apply(member);
    }
}
