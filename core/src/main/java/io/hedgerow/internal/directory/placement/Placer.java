package io.hedgerow.internal.directory.placement;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.history.Assignment;
import io.hedgerow.internal.history.Definition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/**
 * Works out which replicas should move next. It takes the {@linkplain Move.Cause causes} in order of urgency, and moves one
 * replica of a group at a time.
 *
 * <p>While the members stay as they are, moves end. Each takes a replica off a member that may not keep it, or lowers the number of pairs of a group's replicas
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

    /** A group that has tried this many newcomers in vain is itself at fault, and keeps the last. */
    private static final int MAX_LEAVERS = 3;

    private final Map<Long, Site> sites = new HashMap<>();
    private final Set<Long> overdue;
    private final Candidates candidates;
    private final Map<Long, Integer> incoming = new HashMap<>();
    private final Map<Long, Integer> served = new HashMap<>();
    private final Map<Long, Move> moves = new LinkedHashMap<>();

    private Placer(List<Site> all, List<Definition> groups, Set<Long> overdue) {
        this.overdue = overdue;
        all.forEach(site -> sites.put(site.member(), site));
        Set<Long> stuck = new HashSet<>();
        Map<Long, Long> loads = new HashMap<>();
        for (Definition group : groups) {
            Assignment now = group.assignment();
            for (long voter : now.voters()) loads.merge(voter, (long) now.weight(), Long::sum);
            if (!isStuck(group)) continue;
            stuck.add(now.newcomer());
            now.leavers().stream()
                    .filter(tried -> now.joinedAt(tried) > now.settled())
                    .forEach(stuck::add);
        }
        List<Site> takers = all.stream()
                .map(site -> stuck.contains(site.member()) ? site.with(Site.Presence.AWAY) : site)
                .toList();
        candidates = new Candidates(takers, loads);
    }

    /**
     * The moves to begin now, the most urgent first.
     *
     * @param groups the placed groups, oldest first
     * @param overdue the groups whose move has taken too long, as it does if the newcomer's disk is full
     * @param shunned members that were such newcomers lately, and get only replicas that must move
     */
    public static List<Move> nextMoves(
            List<Site> sites, List<Definition> groups, Set<Long> overdue, Set<Long> shunned) {
        if (mostAreSilent(sites)) return List.of();
        Placer placer = new Placer(sites, groups, overdue);
        List<Definition> working =
                groups.stream().filter(group -> hasQuorum(group, placer::isUp)).toList();
        for (Definition group : working) {
            Assignment now = group.assignment();
            if (!now.isSettled() && placer.isUp(now.newcomer()) && !overdue.contains(group.id()))
                placer.occupy(now.settledVoters(), now.newcomer());
        }
        placer.consider(working, placer::repair);
        placer.consider(working, placer::drain);
        placer.consider(working, placer::bringHome);
        shunned.stream().filter(placer.sites::containsKey).forEach(placer.candidates::markBusy);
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

    /** Whether enough voters of a placed group's last settled plan are up to decide. */
    public static boolean hasQuorum(Definition group, LongPredicate isUp) {
        return hasQuorum(group.assignment().settledVoters(), group.options().commitQuorum(), isUp);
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
        boolean lacksOne =
                now.isSettled() && now.voters().size() < group.options().replicas();
        // Nobody waits for a member that has been removed to come back.
        Predicate<Site> isGone = site -> site.presence() == Site.Presence.LOST || (site.leaving() && !site.isUp());
        long from = firstMovable(now, isGone);
        if (from != Host.NOBODY || lacksOne) relocate(group, from, Move.Cause.REPAIR);
        else if (isStuck(group)) relocate(group, now.newcomer(), Move.Cause.REPAIR);
    }

    private boolean isStuck(Definition group) {
        Assignment now = group.assignment();
        return overdue.contains(group.id()) && !now.isSettled() && now.leavers().size() < MAX_LEAVERS;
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
            // A move that takes either member away from its zone's mean would soon need another to make up for it.
            if (candidates.leastLoad() > lightEnough || !candidates.isHeavyForItsZone(from)) continue;
            long to = candidates.choose(othersThan(from, group), group.options().home());
            if (to == Host.NOBODY || candidates.load(to) > lightEnough || !candidates.isLightForItsZone(to)) continue;
            move(group, from, to, Move.Cause.BALANCE);
            return;
        }
    }

    /** While a move is under way only its newcomer may be exchanged, or two voters would be changing at once. */
    private long firstMovable(Assignment now, Predicate<Site> mustGo) {
        for (long voter : now.isSettled() ? now.voters() : List.of(now.newcomer())) {
            if (mustGo.test(site(voter))) return voter;
        }
        return Host.NOBODY;
    }

    private boolean isAtRest(Definition group) {
        Assignment now = group.assignment();
        return now.isSettled()
                && now.voters().stream().allMatch(voter -> site(voter).takesReplicas());
    }

    /** A move that is given up goes back to the member that it came from, if that may keep its replica. */
    private void relocate(Definition group, long from, Move.Cause cause) {
        Assignment now = group.assignment();
        String home = group.options().home();
        long to = now.leavers().stream()
                .filter(leaver ->
                        now.joinedAt(leaver) <= now.settled() && site(leaver).takesReplicas())
                .filter(leaver -> home.isEmpty() || home.equals(site(leaver).zone()))
                .findFirst()
                .orElseGet(() -> candidates.choose(othersThan(from, group), home));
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
        return site(member).isUp();
    }

    private Site site(long member) {
        return Objects.requireNonNull(sites.get(member));
    }

    private static List<Long> othersThan(long member, Definition group) {
        List<Long> others = new ArrayList<>(group.assignment().voters());
        others.remove(Long.valueOf(member));
        return others;
    }
}
