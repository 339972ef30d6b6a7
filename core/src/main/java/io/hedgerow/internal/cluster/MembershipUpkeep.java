package io.hedgerow.internal.cluster;

import io.hedgerow.api.Member.Role;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.directory.Directory.Op;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.link.Peer;
import io.hedgerow.internal.link.PeerTable;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the membership up to date without an operator. It seats newcomers, replaces a member that came back empty, lets
 * go of retired ones, completes a raise of the format level, and keeps this member's address current. Every member does
 * these things, but a host only for itself. They go one at a time, and the directory ignores whichever command comes second. It belongs to the loop.
 */
public final class MembershipUpkeep {
    private static final Logger LOG = LoggerFactory.getLogger(MembershipUpkeep.class);

    private final NodeSettings settings;
    private final Errand errand;
    private final Meters meters;
    private final Trust trust;
    private final DirectoryView directory;
    private final HostedGroups groups;
    private final PeerTable peers;
    private final LevelRaiser raiser;

    /**
     * For each newcomer that wants a seat which is held: whether the holder is heard, and for how many ticks that has
     * been so without a break.
     */
    private final Map<Long, Watch> watches = new HashMap<>();

    /** For each member, the zone that the directory has refused it, so that this is asked and logged once. */
    private final Map<Long, String> refusedZones = new HashMap<>();

    private boolean addressChecked;

    private record Watch(boolean holderHeard, long ticks) {}

    public MembershipUpkeep(
            NodeSettings settings,
            DirectoryView directory,
            HostedGroups groups,
            PeerTable peers,
            LevelRaiser raiser,
            Trust trust,
            Executor loop,
            Meters meters) {
        this.raiser = raiser;
        this.settings = settings;
        this.directory = directory;
        this.trust = trust;
        errand = new Errand(groups, loop);
        this.meters = meters;
        this.groups = groups;
        this.peers = peers;
    }

    public void tick() {
        Membership membership = directory.membership();
        List<Peer> newcomers = new ArrayList<>();
        for (Peer peer : peers.all()) {
            if (membership.retired().containsKey(peer.storageId())) peer.dismiss(Membership.WHY_RETIRED);
            else if (membership.seatOf(peer.storageId()) == null) newcomers.add(peer);
        }
        if (!watches.isEmpty())
            watches.keySet().removeIf(id -> newcomers.stream().noneMatch(peer -> peer.storageId() == id));
        Seat own = membership.seatOf(peers.self());
        if (own == null || membership.isRetiring(peers.self())) return;
        if (own.holdsAll()) tendOthers(membership, newcomers);
        if (trust.doubt() == Trust.NO_DOUBT) reportZone(own, settings.zone());
        // Once for each start, so that it does not undo an address that an operator sets ahead of a move.
        // A doubted member may be a clone, and one that was doubted may have been displaced by its clone for a while.
        if (trust.doubt() != Trust.NO_DOUBT) {
            addressChecked = false;
        } else if (!addressChecked) {
            errand.afterBarrier(() -> {
                Seat seat = directory.membership().seatOf(peers.self());
                addressChecked = seat == null || seat.address().equals(settings.advertisedAddress());
                if (!addressChecked)
                    errand.submit(Op.MOVE.begin().string(settings.name()).string(settings.advertisedAddress()));
            });
        }
    }

    private void tendOthers(Membership membership, List<Peer> newcomers) {
        for (Peer newcomer : newcomers)
            considerSeating(newcomer, membership.seatFor(newcomer.name(), newcomer.address()));
        forgetRetired(membership);
        Encoder raise = errand.isBusy() ? null : raiser.decision();
        if (raise != null) errand.submit(raise);
        // The witness has no replica of the directory through which to speak for itself.
        Peer witness = peers.peer(membership.plan().witness());
        Seat seat = membership.seatOf(membership.plan().witness());
        if (witness != null && seat != null) reportZone(seat, witness.hello().zone());
    }

    private void reportZone(Seat seat, String zone) {
        if (seat.zone().equals(zone) || directory.level() < Levels.SECOND || errand.isBusy()) return;
        if (zone.equals(refusedZones.get(seat.storageId()))) return;
        if (!seat.zone().isEmpty())
            LOG.warn(
                    "'{}' was in the zone '{}' and now gives '{}', so replicas may move",
                    seat.name(),
                    seat.zone(),
                    zone);
        errand.submit(Op.ZONE.begin().i64(seat.storageId()).string(zone), refusal -> {
            refusedZones.put(seat.storageId(), zone);
            meters.count("member.zone_refused");
            LOG.error(
                    "'{}' was started in the zone '{}', but still counts as being in '{}': {}",
                    seat.name(),
                    zone,
                    seat.zone(),
                    refusal.getMessage());
        });
    }

    private void considerSeating(Peer newcomer, @Nullable Seat seat) {
        if (seat == null) return;
        if (newcomer.hello().isWitness() != (seat.role() == Role.WITNESS)) {
            refuseRole(newcomer, seat);
            return;
        }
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
        if (errand.isBusy()) return;
        meters.count(seat.isTaken() ? "member.replacing" : "member.seating");
        Encoder vouch = Op.VOUCH
                .begin()
                .string(newcomer.name())
                .string(newcomer.address())
                .i64(newcomer.storageId())
                .i64(seat.storageId())
                .i64(peers.self());
        if (directory.level() >= Levels.SECOND) vouch.string(newcomer.hello().zone());
        errand.submit(vouch, refusal -> {
            if (refusal.reason() == Reason.FORBIDDEN)
                newcomer.dismiss(
                        "it cannot join in the zone '" + newcomer.hello().zone() + "': " + refusal.getMessage());
        });
    }

    /** The barrier rules out that the name has been given another role meanwhile. */
    private void refuseRole(Peer newcomer, Seat seat) {
        errand.afterBarrier(() -> {
            if (!directory.membership().seats().contains(seat)) return;
            newcomer.dismiss(
                    seat.role() == Role.WITNESS
                            ? "it was added as the witness, and must be started as one"
                            : "it was started as a witness, but the cluster lists it as a "
                                    + seat.role().name().toLowerCase(Locale.ROOT));
        });
    }

    /** The barrier rules out that the newcomer was seated meanwhile, and the holder is the one that must go. */
    private void refuse(Peer newcomer, Seat seat) {
        errand.afterBarrier(() -> {
            if (!isHolderHeard(seat) || !directory.membership().seats().contains(seat)) return;
            LOG.warn("Refused a second node called '{}', at {}", newcomer.name(), newcomer.address());
            newcomer.dismiss("another node called '" + seat.name() + "' is running at " + seat.address()
                    + "; stop that one first, or add this one under a name of its own");
        });
    }

    private boolean isHolderHeard(Seat seat) {
        return seat.storageId() == peers.self() || peers.hears(seat.storageId());
    }

    private void forgetRetired(Membership membership) {
        for (Seat leaver : membership.retiring()) {
            if (!errand.isBusy() && hasLeftEveryGroup(leaver.storageId(), membership))
                errand.submit(Op.FORGET.begin().i64(leaver.storageId()));
        }
    }

    private boolean hasLeftEveryGroup(long leaver, Membership membership) {
        return hasLeft(leaver, Definition.DIRECTORY, membership.version())
                && directory.groups().stream()
                        .allMatch(group -> group.isPlaced()
                                ? !group.assignment().holds(leaver)
                                : membership.isHost(leaver)
                                        || hasLeft(
                                                leaver,
                                                group.id(),
                                                membership.planOf(group).version()));
    }

    private boolean hasLeft(long leaver, long group, long planVersion) {
        LocalGroup local = groups.byId(group);
        if (local == null) return false;
        Configuration current = local.replica().lastConfiguration();
        return current.plan() >= planVersion && !current.names(leaver);
    }
}
