package io.hedgerow.internal.cluster;

import io.hedgerow.api.Consistency;
import io.hedgerow.internal.directory.Directory.Op;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.group.Replica;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.link.Peer;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the membership up to date without an operator. It seats newcomers, replaces a member that came back empty, lets
 * go of retired ones, completes a raise of the format level, and keeps this member's address current. Every member does
 * these things, one at a time, and the directory ignores whichever command comes second. It belongs to the loop.
 */
public final class MembershipUpkeep {
    private static final Logger LOG = LoggerFactory.getLogger(MembershipUpkeep.class);

    private final NodeSettings settings;
    private final Executor loop;
    private final Meters meters;
    private final Trust trust;
    private final DirectoryView directory;
    private final HostedGroups groups;
    private final Mesh mesh;
    private final LevelRaiser raiser;

    /**
     * For each newcomer that wants a seat which is held: whether the holder is heard, and for how many ticks that has
     * been so without a break.
     */
    private final Map<Long, Watch> watches = new HashMap<>();

    private boolean busy;
    private boolean addressChecked;

    private record Watch(boolean holderHeard, long ticks) {}

    public MembershipUpkeep(
            NodeSettings settings,
            DirectoryView directory,
            HostedGroups groups,
            Mesh mesh,
            LevelRaiser raiser,
            Trust trust,
            Executor loop,
            Meters meters) {
        this.raiser = raiser;
        this.settings = settings;
        this.directory = directory;
        this.trust = trust;
        this.loop = loop;
        this.meters = meters;
        this.groups = groups;
        this.mesh = mesh;
    }

    public void tick() {
        Membership membership = directory.membership();
        List<Peer> newcomers = new ArrayList<>();
        for (Peer peer : mesh.peers()) {
            if (membership.retired().containsKey(peer.storageId())) peer.dismiss(Membership.WHY_RETIRED);
            else if (membership.seatOf(peer.storageId()) == null) newcomers.add(peer);
        }
        watches.keySet().removeIf(id -> newcomers.stream().noneMatch(peer -> peer.storageId() == id));
        Seat own = membership.seatOf(mesh.self());
        if (own == null || !membership.seats().contains(own)) return;
        for (Peer newcomer : newcomers)
            considerSeating(newcomer, membership.seatFor(newcomer.name(), newcomer.address()));
        forgetRetired(membership);
        Encoder raise = busy ? null : raiser.decision();
        if (raise != null) submit(raise);
        // Once for each start, so that it does not undo an address that an operator sets ahead of a move.
        // A doubted member may be a clone, and one that was doubted may have been displaced by its clone for a while.
        if (trust.doubt() != Trust.NO_DOUBT) {
            addressChecked = false;
        } else if (!addressChecked) {
            afterBarrier(() -> {
                Seat seat = directory.membership().seatOf(mesh.self());
                addressChecked = seat == null || seat.address().equals(settings.advertisedAddress());
                if (!addressChecked)
                    submit(Op.MOVE.begin().string(settings.name()).string(settings.advertisedAddress()));
            });
        }
    }

    private void considerSeating(Peer newcomer, @Nullable Seat seat) {
        if (seat == null) return;
        if (seat.isTaken()) {
            boolean heard = isHolderHeard(seat);
            Watch before = watches.get(newcomer.storageId());
            long ticks = before == null || before.holderHeard != heard ? 0 : before.ticks + 1;
            watches.put(newcomer.storageId(), new Watch(heard, ticks));
            if (ticks * Ticks.NANOS < settings.replaceAfterNanos()) return;
            if (heard) {
                // A holder that died counts as heard for a while yet, so it must outlast that to prove anything.
                if (ticks > 2 * Ticks.UNTIL_UNREACHABLE) refuse(newcomer, seat);
                return;
            }
        }
        if (busy) return;
        meters.count(seat.isTaken() ? "member.replacing" : "member.seating");
        submit(Op.VOUCH
                .begin()
                .string(newcomer.name())
                .string(newcomer.address())
                .i64(newcomer.storageId())
                .i64(seat.storageId())
                .i64(mesh.self()));
    }

    /** The barrier rules out that the newcomer was seated meanwhile, and the holder is the one that must go. */
    private void refuse(Peer newcomer, Seat seat) {
        afterBarrier(() -> {
            if (!isHolderHeard(seat) || !directory.membership().seats().contains(seat)) return;
            LOG.warn("Refused a second node called '{}', at {}", newcomer.name(), newcomer.address());
            newcomer.dismiss("another node called '" + seat.name() + "' is running at " + seat.address()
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
        return groups.replicas().stream()
                .map(Replica::lastConfiguration)
                .allMatch(each -> each.plan() >= membership.version() && !each.includes(leaver.storageId()));
    }

    private void afterBarrier(Runnable then) {
        if (!busy) await(groups.directory().barrier(Consistency.LINEARIZABLE), then);
    }

    private void submit(Encoder command) {
        await(groups.directory().submit(command.toByteArray()), () -> {});
    }

    private void await(CompletableFuture<?> call, Runnable onSuccess) {
        busy = true;
        call.whenComplete((result, failure) -> loop.execute(() -> {
            busy = false;
            if (failure == null) onSuccess.run();
        }));
    }
}
