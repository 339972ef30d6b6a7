package io.hedgerow.internal.client;

import io.hedgerow.api.Master;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.shared.Listeners;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A placed group's master as a member sees it: through its own replica while it has one, and otherwise by asking, as a
 * remote client does. Thread-safe.
 */
final class PlacedMaster implements Master {
    /** What listeners were last told. */
    private record View(Optional<Tenure> tenure, boolean mine) {}

    private final long group;
    private final Whereabouts whereabouts;
    private final RemoteMaster asked;
    private final Loop loop;
    private final Listeners<Optional<Tenure>> listeners;
    private final AtomicBoolean following = new AtomicBoolean();
    private @Nullable Master watched;
    private Runnable stopWatching = () -> {};
    private View told = new View(Optional.empty(), false);

    PlacedMaster(long group, Whereabouts whereabouts, RemoteMaster asked, CallTracker tracker) {
        this.group = group;
        this.whereabouts = whereabouts;
        this.asked = asked;
        loop = tracker.loop();
        listeners = new Listeners<>(tracker.callbacks(), this::current);
    }

    /** Begins to follow the master, when a user first shows interest. */
    Master followed() {
        if (following.compareAndSet(false, true)) {
            asked.followed().onChange(tenure -> tellIfChanged());
            loop.execute(this::watchOwnReplica);
        }
        return this;
    }

    /** A replica that is new or on its way out may be behind, so the later of the two tenures counts. */
    @Override
    public Optional<Tenure> current() {
        Master own = own();
        Optional<Tenure> here = own == null ? Optional.empty() : own.current();
        Optional<Tenure> heard = asked.current();
        return tokenOf(heard) > tokenOf(here) ? heard : here;
    }

    @Override
    public boolean isMine() {
        Master own = own();
        return own != null && own.isMine();
    }

    @Override
    public Runnable onChange(Consumer<Optional<Tenure>> listener) {
        return listeners.add(listener);
    }

    @Override
    public CompletableFuture<Void> handOver(String member) {
        return asked.handOver(member);
    }

    private @Nullable Master own() {
        GroupHandle replica = whereabouts.ownReplica(group);
        return replica == null ? null : replica.master();
    }

    /** Called on the loop, whenever this member may have gained or lost its replica. */
    void watchOwnReplica() {
        Master own = following.get() ? own() : null;
        if (Objects.equals(own, watched)) return;
        stopWatching.run();
        watched = own;
        stopWatching = own == null ? () -> {} : own.onChange(tenure -> tellIfChanged());
        tellIfChanged();
    }

    private synchronized void tellIfChanged() {
        View now = new View(current(), isMine());
        if (now.equals(told)) return;
        told = now;
        listeners.changed();
    }

    private static long tokenOf(Optional<Tenure> tenure) {
        return tenure.map(Tenure::token).orElse(0L);
    }
}
