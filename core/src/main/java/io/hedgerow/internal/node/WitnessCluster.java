package io.hedgerow.internal.node;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.Member;
import io.hedgerow.api.Placement;
import io.hedgerow.api.RejectedException;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.link.PeerGauges;
import io.hedgerow.internal.shared.Listeners;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The cluster as a witness sees it: the members that the voters last told it of. It changes nothing. Thread-safe. */
final class WitnessCluster implements Cluster {
    private final String name;
    private final DirectoryView directory;
    private final PeerGauges gauges;
    private final Listeners<List<Member>> listeners;

    WitnessCluster(String name, DirectoryView directory, PeerGauges gauges, Executor callbacks) {
        this.name = name;
        this.directory = directory;
        this.gauges = gauges;
        listeners = new Listeners<>(callbacks, this::members);
        directory.onSeatsChanged(listeners::changed);
    }

    /** The answer to any call that needs a replica. */
    RejectedException refusal() {
        return new RejectedException(
                RejectedException.Reason.CONFLICT,
                "'" + name + "' is a witness, which holds no groups; make this call on another member");
    }

    <T> CompletableFuture<T> refuse() {
        return CompletableFuture.failedFuture(refusal());
    }

    @Override
    public long id() {
        return directory.clusterId();
    }

    @Override
    public List<Member> members() {
        return directory.membership().seats().stream().map(this::describe).toList();
    }

    @Override
    public Runnable onChange(Consumer<List<Member>> listener) {
        return listeners.add(listener);
    }

    @Override
    public CompletableFuture<List<Member>> freshMembers() {
        return refuse();
    }

    @Override
    public CompletableFuture<List<Placement>> placements() {
        return refuse();
    }

    @Override
    public CompletableFuture<Member> add(String member, String address, Member.Role role) {
        return refuse();
    }

    @Override
    public CompletableFuture<Void> promote(String member) {
        return refuse();
    }

    @Override
    public CompletableFuture<Void> remove(String member) {
        return refuse();
    }

    @Override
    public CompletableFuture<Member> replace(String oldName, String newName, String newAddress) {
        return refuse();
    }

    @Override
    public CompletableFuture<Void> updateAddress(String member, String address) {
        return refuse();
    }

    @Override
    public CompletableFuture<FormatLevel> formatLevel() {
        return refuse();
    }

    @Override
    public CompletableFuture<FormatLevel> raiseFormatLevel() {
        return refuse();
    }

    private Member describe(Membership.Seat seat) {
        boolean reachable = seat.name().equals(name) || gauges.isReachable(seat.name());
        Duration roundTrip = reachable ? gauges.roundTrip(seat.name()) : Duration.ZERO;
        return new Member(
                seat.id(), seat.name(), seat.address(), seat.role(), seat.isTaken(), reachable, roundTrip, seat.zone());
    }
}
