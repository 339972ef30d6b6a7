package io.hedgerow.internal.node;

import io.hedgerow.api.Consistency;
import io.hedgerow.internal.group.Replica;
import io.hedgerow.internal.group.Services;
import io.hedgerow.internal.group.Trust;
import io.hedgerow.internal.node.Directory.Op;
import io.hedgerow.internal.node.Membership.Seat;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The chores by which the membership looks after itself: seating newcomers, replacing a member that came back empty,
 * letting go of retired ones, completing a raise of the format level, and keeping this member's address current. Every member does them, one at a time, and
 * the directory ignores what comes second.
 */
final class Steward {
    private static final Logger LOG = LoggerFactory.getLogger(Steward.class);

    private final NodeSettings settings;
    private final Services services;
    private final Catalog catalog;
    private final Mesh mesh;
    private final LevelRaiser raiser;

    /**
     * For each newcomer to a seat that is held, for how long the holder has been all the time heard, or not. It is in
     * ticks, as silence is, so that time which this node spent frozen counts for nothing.
     */
    private final Map<Long, Watch> watches = new HashMap<>();

    private boolean busy;
    private boolean addressChecked;

    private record Watch(boolean holderHeard, long ticks) {}

    Steward(NodeSettings settings, Services services, Catalog catalog, Mesh mesh, LevelRaiser raiser) {
        this.raiser = raiser;
        this.settings = settings;
        this.services = services;
        this.catalog = catalog;
        this.mesh = mesh;
    }

    void tick() {
        Membership membership = catalog.membership();
        List<Peer> newcomers = new ArrayList<>();
        for (Peer peer : mesh.peers()) {
            if (membership.retired().containsKey(peer.storageId)) mesh.dismiss(peer, NodeRuntime.REMOVED);
            else if (membership.seatOf(peer.storageId) == null) newcomers.add(peer);
        }
        watches.keySet().removeIf(id -> newcomers.stream().noneMatch(peer -> peer.storageId == id));
        Seat own = membership.seatOf(mesh.self());
        if (own == null || !membership.seats().contains(own)) return;
        for (Peer newcomer : newcomers) receive(newcomer, membership.seatFor(newcomer.name, newcomer.address));
        forgetRetired(membership);
        Encoder raise = busy ? null : raiser.decision();
        if (raise != null) submit(raise);
        // Once for each start, so that it does not undo an address that an operator sets ahead of a move.
        // A doubted member may be a clone, and one that was doubted may have been displaced by its clone for a while.
        if (services.trust().doubt() != Trust.NO_DOUBT) {
            addressChecked = false;
        } else if (!addressChecked) {
            afterBarrier(() -> {
                Seat seat = catalog.membership().seatOf(mesh.self());
                addressChecked = seat == null || seat.address().equals(settings.advertisedAddress());
                if (!addressChecked)
                    submit(Op.MOVE.begin().string(settings.name()).string(settings.advertisedAddress()));
            });
        }
    }

    private void receive(Peer newcomer, @Nullable Seat seat) {
        if (seat == null) return;
        if (seat.isTaken()) {
            boolean heard = isHolderHeard(seat);
            Watch before = watches.get(newcomer.storageId);
            long ticks = before == null || before.holderHeard != heard ? 0 : before.ticks + 1;
            watches.put(newcomer.storageId, new Watch(heard, ticks));
            if (ticks * NodeRuntime.TICK_NANOS < settings.replaceAfterNanos()) return;
            if (heard) {
                // A holder that died counts as heard for a while yet, so it must outlast that to prove anything.
                if (ticks > 2 * Peer.UNREACHABLE_TICKS) refuse(newcomer, seat);
                return;
            }
        }
        if (busy) return;
        services.meters().count(seat.isTaken() ? "member.replacing" : "member.seating");
        submit(Op.VOUCH
                .begin()
                .string(newcomer.name)
                .string(newcomer.address)
                .i64(newcomer.storageId)
                .i64(seat.storageId())
                .i64(mesh.self()));
    }

    /** The barrier rules out that the newcomer was seated meanwhile, and the holder is the one that must go. */
    private void refuse(Peer newcomer, Seat seat) {
        afterBarrier(() -> {
            if (!isHolderHeard(seat) || !catalog.membership().seats().contains(seat)) return;
            LOG.warn("Refused a second node called '{}', at {}", newcomer.name, newcomer.address);
            mesh.dismiss(
                    newcomer,
                    "another node called '" + seat.name() + "' is running at " + seat.address()
                            + "; stop that one first, or add this one under a name of its own");
        });
    }

    private boolean isHolderHeard(Seat seat) {
        return seat.storageId() == mesh.self() || mesh.hears(seat.storageId());
    }

    private void forgetRetired(Membership membership) {
        for (Seat leaver : membership.retiring()) {
            if (!busy && hasLeftEveryGroup(leaver, membership))
                submit(Op.FORGET.begin().i64(leaver.storageId()));
        }
    }

    private boolean hasLeftEveryGroup(Seat leaver, Membership membership) {
        return catalog.replicas().stream()
                .map(Replica::configuration)
                .allMatch(each -> each.plan() >= membership.version() && !each.includes(leaver.storageId()));
    }

    private void afterBarrier(Runnable then) {
        if (!busy) await(catalog.directory().barrier(Consistency.LINEARIZABLE), then);
    }

    private void submit(Encoder command) {
        await(catalog.directory().submit(command.toByteArray()), () -> {});
    }

    private void await(CompletableFuture<?> call, Runnable onSuccess) {
        busy = true;
        call.whenComplete((result, failure) -> services.environment().loop().execute(() -> {
            busy = false;
            if (failure == null) onSuccess.run();
        }));
    }
}
