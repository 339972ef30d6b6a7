package io.hedgerow.internal.cluster;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Member;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.shared.Listeners;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The calls of {@link Cluster} that a member answers at once, from what it knows of the directory. For any thread. */
public abstract class ClusterView implements Cluster {
    private final DirectoryView directory;
    private final Listeners<List<Member>> listeners;

    protected ClusterView(DirectoryView directory, Executor callbacks) {
        this.directory = directory;
        listeners = new Listeners<>(callbacks, this::members);
        directory.onSeatsChanged(listeners::changed);
    }

    @Override
    public final long id() {
        return directory.clusterId();
    }

    @Override
    public final List<Member> members() {
        return directory.membership().seats().stream().map(this::describe).toList();
    }

    @Override
    public final Runnable onChange(Consumer<List<Member>> listener) {
        return listeners.add(listener);
    }

    protected abstract boolean isReachable(Seat seat);

    /** Asked only of a seat that is reachable. */
    protected abstract Duration roundTripTo(Seat seat);

    private Member describe(Seat seat) {
        boolean reachable = isReachable(seat);
        Duration roundTrip = reachable ? roundTripTo(seat) : Duration.ZERO;
        return new Member(
                seat.id(), seat.name(), seat.address(), seat.role(), seat.isTaken(), reachable, roundTrip, seat.zone());
    }
}
