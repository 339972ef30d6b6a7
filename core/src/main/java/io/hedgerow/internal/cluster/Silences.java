package io.hedgerow.internal.cluster;

import io.hedgerow.internal.directory.Directory.Op;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.directory.placement.Site;
import io.hedgerow.internal.link.PeerTable;
import io.hedgerow.internal.settings.Ticks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * For how long this voter has not heard each member. It tells the directory when the list of those changes, and never
 * otherwise. It belongs to the loop.
 */
final class Silences {
    private static final int TICKS_TO_REPORT = 3;

    private final DirectoryView directory;
    private final PeerTable peers;
    private final Errand errand;
    private final long repairAfterNanos;
    private Map<Long, Long> silentTicks = Map.of();
    private long ticksWatched;

    Silences(DirectoryView directory, PeerTable peers, Errand errand, long repairAfterNanos) {
        this.directory = directory;
        this.peers = peers;
        this.errand = errand;
        this.repairAfterNanos = repairAfterNanos;
    }

    void tick() {
        Membership membership = directory.membership();
        Map<Long, Long> next = new TreeMap<>();
        if (directory.hasPlacedGroups() || membership.hasHosts()) {
            Stream.concat(membership.seats().stream(), membership.retiring().stream())
                    .filter(seat -> seat.isTaken() && !peers.reachable(seat.storageId()))
                    .forEach(seat -> next.put(seat.storageId(), silentTicks.getOrDefault(seat.storageId(), 0L) + 1));
        }
        silentTicks = next;
        // A voter that has just started would take back its last report, and make it again a moment later.
        if (++ticksWatched < TICKS_TO_REPORT || errand.isBusy()) return;
        List<Long> unheard = new ArrayList<>();
        for (Map.Entry<Long, Long> silence : next.entrySet()) {
            if (silence.getValue() >= TICKS_TO_REPORT) unheard.add(silence.getKey());
        }
        if (!unheard.equals(directory.absences().reportOf(peers.self())))
            errand.submit(Op.UNHEARD.begin().i64(peers.self()).ids(unheard));
    }

    /**
     * A member is lost only if the directory has it absent too, and takes replicas only if it has not. Otherwise a voter with
     * a broken link would take replicas off a member, and another voter would put them back.
     */
    Site.Presence presenceOf(long member) {
        long ticks = silentTicks.getOrDefault(member, 0L);
        if (!directory.isAbsent(member)) return ticks == 0 ? Site.Presence.UP : Site.Presence.AWAY;
        return ticks > 0 && ticks * Ticks.NANOS >= repairAfterNanos ? Site.Presence.LOST : Site.Presence.AWAY;
    }
}
