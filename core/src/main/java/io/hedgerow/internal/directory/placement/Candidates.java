package io.hedgerow.internal.directory.placement;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.invariant.InvariantViolation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the best member for one more replica: in the zone that has the fewest of the group's others, and then with the
 * least load. A member's <i>load</i> is the weight of the replicas that plans give it. Each choice takes time in the
 * logarithm of the number of members.
 */
public final class Candidates {
    /** The crowding of a replica for which there is no member. */
    static final int NO_ROOM = Integer.MAX_VALUE;

    private static final Comparator<Candidate> LIGHTEST_FIRST =
            Comparator.<Candidate>comparingLong(each -> each.load).thenComparingInt(each -> each.rank);

    private static final class Candidate {
        final Site site;
        final int rank;
        final Zone zone;
        long load;

        Candidate(Site site, int rank, Zone zone, long load) {
            this.site = site;
            this.rank = rank;
            this.zone = zone;
            this.load = load;
        }
    }

    private static final class Zone {
        /** Its members that take replicas, less those that are busy. */
        final NavigableSet<Candidate> open = new TreeSet<>(LIGHTEST_FIRST);

        int takers;
        long takersLoad;
        long sumOfSquares;

        void count(long load, int sign) {
            takersLoad += sign * load;
            sumOfSquares += sign * load * load;
        }

        boolean isEven() {
            return takers * sumOfSquares == takersLoad * takersLoad;
        }
    }

    private final Map<Long, Candidate> byMember = new HashMap<>();
    private final Map<String, Zone> zones = new HashMap<>();

    /** The first open member of each zone. */
    private final NavigableSet<Candidate> lightest = new TreeSet<>(LIGHTEST_FIRST);

    private int zonesWithTakers;

    /** Ties go to the earlier site. So equal members form the same few sets of voters, which share links and messages. */
    public Candidates(List<Site> sites, Map<Long, Long> loads) {
        for (Site site : sites) {
            Zone zone = zones.computeIfAbsent(site.zone(), name -> new Zone());
            Candidate candidate = new Candidate(site, byMember.size(), zone, loads.getOrDefault(site.member(), 0L));
            byMember.put(site.member(), candidate);
            if (!site.takesReplicas()) continue;
            if (zone.takers++ == 0) zonesWithTakers++;
            zone.count(candidate.load, 1);
            change(zone, () -> zone.open.add(candidate));
        }
    }

    /**
     * The member to join these others, or {@link Host#NOBODY}. If the members of the best zones are all busy, it is nobody
     * and not one of a worse zone, from which the replica would have to move again.
     *
     * @param home the only zone to choose from, or nothing
     */
    public long choose(List<Long> others, String home) {
        int least = leastCrowding(others, home);
        if (least == NO_ROOM) return Host.NOBODY;
        Candidate best = null;
        if (!home.isEmpty()) {
            best = firstOpen(Objects.requireNonNull(zones.get(home)), others);
        } else if (least == 0) {
            best = lightest.stream()
                    .filter(first -> crowding(first.zone, others) == 0)
                    .findFirst()
                    .orElse(null);
        } else {
            for (long other : others) {
                Zone zone = of(other).zone;
                Candidate first = crowding(zone, others) == least ? firstOpen(zone, others) : null;
                if (first != null && (best == null || LIGHTEST_FIRST.compare(first, best) < 0)) best = first;
            }
        }
        return best == null ? Host.NOBODY : best.site.member();
    }

    /** Adds to a member's load, or takes from it. */
    public void charge(long member, long weight) {
        Candidate candidate = of(member);
        Zone zone = candidate.zone;
        if (candidate.site.takesReplicas()) {
            zone.count(candidate.load, -1);
            zone.count(candidate.load + weight, 1);
        }
        change(zone, () -> {
            boolean wasOpen = zone.open.remove(candidate);
            candidate.load += weight;
            if (wasOpen) zone.open.add(candidate);
        });
    }

    /** Whether any member, busy or not, could join these others. */
    public boolean hasRoom(List<Long> others, String home) {
        return leastCrowding(others, home) != NO_ROOM;
    }

    /** Chooses the member no more. */
    void markBusy(long member) {
        Candidate candidate = of(member);
        change(candidate.zone, () -> candidate.zone.open.remove(candidate));
    }

    long load(long member) {
        return of(member).load;
    }

    /** The load of the lightest open member. */
    long leastLoad() {
        return lightest.isEmpty() ? Long.MAX_VALUE : lightest.first().load;
    }

    /** Whether its load is above its zone's mean, or all there have the same. */
    boolean isHeavyForItsZone(long member) {
        Candidate candidate = of(member);
        return candidate.zone.isEven() || candidate.load * candidate.zone.takers > candidate.zone.takersLoad;
    }

    /** Whether its load is below its zone's mean, or all there have the same. */
    boolean isLightForItsZone(long member) {
        Candidate candidate = of(member);
        return candidate.zone.isEven() || candidate.load * candidate.zone.takers < candidate.zone.takersLoad;
    }

    /** How many of the others share the member's zone. */
    int crowding(long member, List<Long> others) {
        return crowding(of(member).zone, others);
    }

    /** The least crowding that any member, busy or not, would have among these others. */
    int leastCrowding(List<Long> others, String home) {
        if (!home.isEmpty()) {
            Zone zone = zones.get(home);
            return zone != null && hasTakerBesides(zone, others) ? crowding(zone, others) : NO_ROOM;
        }
        int least = NO_ROOM;
        List<Zone> used = new ArrayList<>(others.size());
        for (long other : others) {
            Zone zone = of(other).zone;
            if (zone.takers == 0 || used.contains(zone)) continue;
            used.add(zone);
            if (hasTakerBesides(zone, others)) least = Math.min(least, crowding(zone, others));
        }
        return used.size() < zonesWithTakers ? 0 : least;
    }

    private boolean hasTakerBesides(Zone zone, List<Long> others) {
        int left = zone.takers;
        for (long other : others) {
            if (of(other).zone == zone && of(other).site.takesReplicas()) left--;
        }
        return left > 0;
    }

    private int crowding(Zone zone, List<Long> others) {
        int count = 0;
        for (long other : others) {
            if (of(other).zone == zone) count++;
        }
        return count;
    }

    private static @Nullable Candidate firstOpen(Zone zone, List<Long> others) {
        for (Candidate candidate : zone.open) {
            if (!others.contains(candidate.site.member())) return candidate;
        }
        return null;
    }

    private void change(Zone zone, Runnable change) {
        if (!zone.open.isEmpty()) lightest.remove(zone.open.first());
        change.run();
        if (!zone.open.isEmpty()) lightest.add(zone.open.first());
    }

    private Candidate of(long member) {
        Candidate candidate = byMember.get(member);
        if (candidate == null) throw new InvariantViolation("a replica is on a node that has no seat", member);
        return candidate;
    }
}
