package io.hedgerow.internal.cluster;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.directory.Directory.Op;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.directory.placement.Move;
import io.hedgerow.internal.directory.placement.Placer;
import io.hedgerow.internal.directory.placement.Site;
import io.hedgerow.internal.history.Assignment;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.link.PeerTable;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.wire.Levels;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the {@link Placer}'s moves logged. The first of the directory's voters that is up does so at once. Each later one
 * waits longer for things to be quiet, and so acts only if those before it cannot. It belongs to the loop.
 */
public final class PlacementUpkeep {
    private static final Logger LOG = LoggerFactory.getLogger(PlacementUpkeep.class);
    private static final int TICKS_PER_RANK = 10;
    private static final long TICKS_PER_MINUTE = TimeUnit.MINUTES.toNanos(1) / Ticks.NANOS;
    private static final long TICKS_SHUNNED = 60 * TICKS_PER_MINUTE;
    private static final long TICKS_PER_SECOND_LOOK = TimeUnit.SECONDS.toNanos(10) / Ticks.NANOS;

    private record Moving(long group, long version) {}

    private final DirectoryView directory;
    private final long self;
    private final Meters meters;
    private final Silences silences;
    private final ReplicaReports reports;
    private final Errand errand;
    private final long patienceTicks;

    /** For each newcomer that was given up on while it was up, the tick until which that is held against it. */
    private final Map<Long, Long> shunnedUntil = new HashMap<>();

    /** The tick at which each move under way was first seen. */
    private Map<Moving, Long> seenAt = Map.of();

    private List<Site> sites = List.of();
    private long revision;
    private long ticks;
    private long changedAt;
    private long lookAt = Host.NEVER;

    public PlacementUpkeep(
            NodeSettings settings,
            DirectoryView directory,
            HostedGroups groups,
            PeerTable peers,
            Executor loop,
            Meters meters) {
        this.directory = directory;
        this.meters = meters;
        self = peers.self();
        patienceTicks = Math.max(TICKS_PER_MINUTE, settings.repairAfterNanos() / Ticks.NANOS);
        errand = new Errand(groups, loop);
        silences = new Silences(directory, peers, new Errand(groups, loop), settings.repairAfterNanos());
        reports = new ReplicaReports(directory, groups, self, new Errand(groups, loop));
        groups.watch(reports);
        groups.watch(new HostedGroups.Watcher() {
            @Override
            public void changed(Definition group) {
                shunAbandoned(group.assignment());
            }
        });
    }

    public void tick() {
        if (directory.level() < Levels.SECOND) return;
        ticks++;
        reports.tick();
        List<Long> voters = directory.membership().plan().voters();
        if (!voters.contains(self)) return;
        silences.tick();
        if (!directory.hasPlacedGroups()) return;
        List<Site> current = directory.membership().sites(silences::presenceOf);
        if (revision != directory.revision() || !current.equals(sites)) {
            revision = directory.revision();
            sites = current;
            changedAt = ticks;
            lookAt = ticks;
        }
        long rank = voters.subList(0, voters.indexOf(self)).stream()
                .filter(voter -> silences.presenceOf(voter) == Site.Presence.UP)
                .count();
        if (ticks >= lookAt && ticks - changedAt >= rank * TICKS_PER_RANK && !errand.isBusy()) place();
    }

    private void place() {
        List<Definition> placed =
                directory.groups().stream().filter(Definition::isPlaced).toList();
        Map<Moving, Long> underWay = new HashMap<>();
        Set<Long> overdue = new HashSet<>();
        for (Definition group : placed) {
            Assignment now = group.assignment();
            if (now.isSettled()) continue;
            Moving move = new Moving(group.id(), now.version());
            long since = seenAt.getOrDefault(move, ticks);
            underWay.put(move, since);
            if (ticks - since >= allowedTicks(now)) overdue.add(group.id());
        }
        seenAt = underWay;
        shunnedUntil.values().removeIf(until -> until <= ticks);
        List<Move> moves = Placer.nextMoves(sites, placed, overdue, shunnedUntil.keySet());
        if (moves.isEmpty()) {
            lookAt = underWay.isEmpty() && shunnedUntil.isEmpty() ? Host.NEVER : ticks + TICKS_PER_SECOND_LOOK;
            return;
        }
        moves.forEach(this::announce);
        errand.submit(Op.PLACE.begin().list(moves, Move::write));
    }

    /** Every voter learns this from the plans, or the next placer would try the same member at once. */
    private void shunAbandoned(Assignment now) {
        for (long leaver : now.leavers()) {
            if (now.joinedAt(leaver) > now.settled() && !directory.isAbsent(leaver))
                shunnedUntil.put(leaver, ticks + TICKS_SHUNNED);
        }
    }

    private void announce(Move move) {
        String cause = move.cause().name().toLowerCase(Locale.ROOT);
        meters.count("placement." + cause);
        Seat from = directory.membership().seatOf(move.from());
        Seat to = Objects.requireNonNull(directory.membership().seatOf(move.to()));
        LOG.info(
                "Giving '{}' a replica of group '{}'{} ({})",
                to.name(),
                move.group(),
                from == null ? "" : " in place of '" + from.name() + "'",
                cause);
    }

    /** Enough to copy the group at about 1 MiB a second, and more with each newcomer that has been tried. */
    private long allowedTicks(Assignment moving) {
        return (patienceTicks + (moving.weight() - 1) * TICKS_PER_MINUTE)
                * Math.max(1, moving.leavers().size());
    }
}
