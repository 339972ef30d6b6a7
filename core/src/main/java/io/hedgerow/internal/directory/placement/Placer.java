package io.hedgerow.internal.directory.placement;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.history.Assignment;
import io.hedgerow.internal.history.Definition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/**
 * Works out which replicas should move next. It takes the {@linkplain Move.Cause causes} in order of urgency, and moves one
 * replica of a group at a time.
 *
 * <p>Moves end. Each takes a replica off a member that may not keep it, or lowers the number of pairs of a group's replicas
 * that share a zone, or leaves that no higher and lowers the sum of the squares of the loads.
 */
public final class Placer {
    /** How many replicas one member copies in at a time. */
    static final int MAX_INCOMING = 4;

    /** How many moves one member may have to serve at a time. */
    static final int MAX_SERVED = 8;

    private static final int MAX_MOVES = 1000;

    /** Loads that differ by no more than this part of the greater count as even. */
    private static final int MARGIN_DIVISOR = 10;

    private final Candidates candidates;
    private final Map<Long, Integer> incoming = new HashMap<>();
    private final Map<Long, Integer> served = new HashMap<>();
    private final Map<Long, Move> moves = new LinkedHashMap<>();

    private Placer(List<Site> sites, List<Definition> groups) {
        Map<Long, Long> loads = new HashMap<>();
        for (Definition group : groups) {
            Assignment now = group.assignment();
            for (long voter : now.voters()) loads.merge(voter, (long) now.weight(), Long::sum);
        }
        candidates = new Candidates(sites, loads);
    }

    /**
     * @param groups the placed groups, oldest first
     * @param overdue whether a group's move has taken so long that it should no longer keep others waiting
     */
    public static List<Move> nextMoves(List<Site> sites, List<Definition> groups, Predicate<Definition> overdue) {
        if (mostAreSilent(sites)) return List.of();
        Placer placer = new Placer(sites, groups);
        List<Definition> working = groups.stream()
                .filter(group -> hasQuorum(group, placer::isUp))
                .toList();
        for (Definition group : working) {
            Assignment now = group.assignment();
            if (!now.isSettled() && placer.isUp(now.newcomer()) && !overdue.test(group))
                placer.occupy(now.settledVoters(), now.newcomer());
        }
        placer.consider(working, placer::repair);
        placer.consider(working, placer::drain);
        placer.consider(working, placer::bringHome);
        placer.consider(working, placer::spread);
        // The moves above go to the lightest members anyway, so balancing beside them would move replicas twice.
        if (placer.moves.isEmpty()) placer.consider(working, placer::balance);
        return List.copyOf(placer.moves.values());
    }

    /** If so, it is more likely that the voters are cut off than that so many members have died. */
    public static boolean mostAreSilent(List<Site> sites) {
        int lead = 0;
        for (Site site : sites) {
            if (!site.leaving()) lead += site.isUp() ? -1 : 1;
        }
        return lead > 0;
    }

    /** Whether enough voters are up to decide, in the settled plan or in the one that may have taken over from it. */
    public static boolean hasQuorum(Definition group, LongPredicate isUp) {
        Assignment now = group.assignment();
        int commitQuorum = group.options().commitQuorum();
        return hasQuorum(now.settledVoters(), commitQuorum, isUp)
                || (!now.isSettled() && hasQuorum(now.voters(), commitQuorum, isUp));
    }

    /** With a small commit quorum, it takes more than a majority to find out what was decided. */
    public static boolean hasQuorum(List<Long> voters, int commitQuorum, LongPredicate isUp) {
        int up = 0;
        for (long voter : voters) {
            if (isUp.test(voter)) up++;
        }
        return 2 * up > voters.size() && (commitQuorum == 0 || up > voters.size() - commitQuorum);
    }

    private void consider(List<Definition> groups, Consumer<Definition> rule) {
        for (Definition group : groups) {
            if (moves.size() == MAX_MOVES) return;
            if (!moves.containsKey(group.id())) rule.accept(group);
        }
    }

    private void repair(Definition group) {
        Assignment now = group.assignment();
        boolean lacksOne = now.isSettled() && now.voters().size() < group.options().replicas();
        // Nobody waits for a member that has been removed to come back.
        Predicate<Site> isGone = site -> site.presence() == Site.Presence.LOST || (site.leaving() && !site.isUp());
        long from = firstMovable(now, isGone);
        if (from != Host.NOBODY || lacksOne) relocate(group, from, Move.Cause.REPAIR);
    }

    private void drain(Definition group) {
        long from = firstMovable(group.assignment(), Site::leaving);
        if (from != Host.NOBODY) relocate(group, from, Move.Cause.DRAIN);
    }

    private void bringHome(Definition group) {
        String home = group.options().home();
        if (home.isEmpty()) return;
        long from = firstMovable(group.assignment(), site -> !site.zone().equals(home));
        if (from != Host.NOBODY) relocate(group, from, Move.Cause.HOME);
    }

    private void spread(Definition group) {
        if (!group.options().home().isEmpty() || !isAtRest(group)) return;
        long from = Host.NOBODY;
        for (long voter : group.assignment().voters()) {
            if (from != Host.NOBODY && candidates.load(voter) <= candidates.load(from)) continue;
            List<Long> others = othersThan(voter, group);
            int crowding = candidates.crowding(voter, others);
            if (crowding > 0 && candidates.leastCrowding(others, "") < crowding) from = voter;
        }
        if (from != Host.NOBODY) relocate(group, from, Move.Cause.SPREAD);
    }

    private void balance(Definition group) {
        if (!isAtRest(group)) return;
        int weight = group.assignment().weight();
        for (long from : group.assignment().voters()) {
            long load = candidates.load(from);
            long lightEnough = load - Math.max(weight, load / MARGIN_DIVISOR) - 1;
            // One that gave a replica away from below the mean would soon be given another.
            if (candidates.leastLoad() > lightEnough || candidates.isBelowItsZonesMean(from)) continue;
            long to = candidates.choose(othersThan(from, group), group.options().home());
            if (to == Host.NOBODY || candidates.load(to) > lightEnough) continue;
            move(group, from, to, Move.Cause.BALANCE);
            return;
        }
    }

    /** While a move is under way only its newcomer may be exchanged, or two voters would be changing at once. */
    private long firstMovable(Assignment now, Predicate<Site> mustGo) {
        for (long voter : now.isSettled() ? now.voters() : List.of(now.newcomer())) {
            if (mustGo.test(candidates.site(voter))) return voter;
        }
        return Host.NOBODY;
    }

    private boolean isAtRest(Definition group) {
        Assignment now = group.assignment();
        return now.isSettled()
                && now.voters().stream().allMatch(voter -> candidates.site(voter).takesReplicas());
    }

    private void relocate(Definition group, long from, Move.Cause cause) {
        long to = candidates.choose(othersThan(from, group), group.options().home());
        if (to != Host.NOBODY) move(group, from, to, cause);
    }

    private void move(Definition group, long from, long to, Move.Cause cause) {
        Assignment now = group.assignment();
        List<Long> sources = now.settledVoters();
        for (long source : sources) {
            if (served.getOrDefault(source, 0) >= MAX_SERVED) return;
        }
        if (from != Host.NOBODY) candidates.charge(from, -now.weight());
        candidates.charge(to, now.weight());
        occupy(sources, to);
        moves.put(group.id(), new Move(group.name(), group.id(), now.version(), from, to, cause));
    }

    private void occupy(List<Long> sources, long target) {
        for (long source : sources) {
            if (isUp(source)) served.merge(source, 1, Integer::sum);
        }
        if (incoming.merge(target, 1, Integer::sum) >= MAX_INCOMING) candidates.markBusy(target);
    }

    private boolean isUp(long member) {
        return candidates.site(member).isUp();
    }

    private static List<Long> othersThan(long member, Definition group) {
        List<Long> others = new ArrayList<>(group.assignment().voters());
        others.remove(Long.valueOf(member));
        return others;
    }
}
