package io.hedgerow.internal.node;

import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.Member;
import io.hedgerow.api.Placement;
import io.hedgerow.api.RejectedException;
import io.hedgerow.internal.cluster.ClusterView;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.link.PeerGauges;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The cluster as a witness sees it: the members that the voters last told it of. It changes nothing. Thread-safe. */
final class WitnessCluster extends ClusterView {
    private final String name;
    private final PeerGauges gauges;

    WitnessCluster(String name, DirectoryView directory, PeerGauges gauges, Executor callbacks) {
        super(directory, callbacks);
        this.name = name;
        this.gauges = gauges;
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

    @Override
    protected boolean isReachable(Membership.Seat seat) {
        return seat.name().equals(name) || gauges.isReachable(seat.name());
    }

    @Override
    protected Duration roundTripTo(Membership.Seat seat) {
        return gauges.roundTrip(seat.name());
    }
}
