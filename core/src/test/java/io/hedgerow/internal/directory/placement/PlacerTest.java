package io.hedgerow.internal.directory.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.internal.directory.placement.Site.Presence;
import io.hedgerow.internal.history.Assignment;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PlacerTest {
    private static final int SEEDS = Integer.getInteger("placer.seeds", 50);
    private static final GroupOptions THREE = GroupOptions.of("m").withReplicas(3);

    private final List<Site> sites = new ArrayList<>();
    private final Map<Long, Definition> groups = new TreeMap<>();
    private final Set<Long> overdue = new HashSet<>();
    private final Set<Long> shunned = new HashSet<>();
    private final List<Move> made = new ArrayList<>();

    @Test
    void afterAnyChangesMovesEndWithEveryGroupWholeSpreadAndEvenlyShared() {
        for (int seed = 1; seed <= SEEDS; seed++) {
            try {
                new PlacerTest().changeAtRandom(new Random(seed));
            } catch (AssertionError failure) {
                throw new AssertionError("seed " + seed, failure);
            }
        }
    }

    @Test
    void newGroupsNeedNoMoveAndTheirLeadersTakeTurns() {
        addMembers(9, 3);
        create(90, THREE);

        assertThat(next()).isEmpty();
        Map<Long, Long> leads = groups.values().stream()
                .map(group -> group.assignment().voters().get((int) (group.id() % 3)))
                .collect(Collectors.groupingBy(member -> member, Collectors.counting()));
        assertThat(leads.values()).hasSize(9).containsOnly(10L);
    }

    @Test
    void aNewMemberGetsItsShareAndNothingElseMoves() {
        addMembers(6, 0);
        create(14, THREE);
        addMembers(1, 0);
        settle(new Random(1));

        assertThat(made).hasSize(6).allMatch(move -> move.to() == 7);
    }

    @Test
    void aMemberThatIsOnlyAwayKeepsItsReplicas() {
        addMembers(6, 3);
        create(20, THREE);
        set(2, false, Presence.AWAY);

        assertThat(next()).isEmpty();
    }

    @Test
    void aGroupWithoutAMajorityIsLeftAlone() {
        addMembers(9, 0);
        create(1, THREE);
        set(1, false, Presence.LOST);
        assertThat(next()).hasSize(1);

        set(2, false, Presence.LOST);
        assertThat(next()).isEmpty();
    }

    @Test
    void nothingMovesWhileMostMembersAreSilent() {
        addMembers(9, 0);
        create(1, THREE);
        for (long member : List.of(1L, 5L, 6L, 7L)) set(member, false, Presence.LOST);
        assertThat(next()).hasSize(1);

        set(8, false, Presence.AWAY);
        assertThat(next()).isEmpty();
    }

    @Test
    void aBalancingMoveThatIsOverdueGoesBackAndIsNotTriedAgain() {
        addMembers(3, 0);
        create(20, THREE);
        addMembers(1, 0);
        next().forEach(this::apply);
        assertThat(made).hasSize(Placer.MAX_INCOMING);
        assertThat(next()).isEmpty();

        overdue.addAll(groups.keySet());
        shunned.add(4L);
        next().forEach(this::apply);
        assertThat(next()).isEmpty();
        settle(null);

        assertThat(made).hasSize(2 * Placer.MAX_INCOMING);
        assertThat(loads()).isEqualTo(Map.of(1L, 20L, 2L, 20L, 3L, 20L));
    }

    @Test
    void aRepairThatIsOverdueTriesThreeNewcomersAndNoMore() {
        addMembers(9, 0);
        create(1, THREE);
        set(1, false, Presence.LOST);
        overdue.add(1L);
        for (int round = 0; round < 10; round++) next().forEach(this::apply);

        assertThat(made).extracting(Move::to).containsExactly(4L, 5L, 6L);
    }

    @Test
    void movesOfAGroupThatCanFinishNoneEndThoughItsLeaverWouldTakeItBack() {
        addMembers(3, 0);
        create(2, THREE);
        addMembers(1, 0);
        next().forEach(this::apply);
        addMembers(5, 0);
        overdue.add(made.get(0).id());
        for (int round = 0; round < 20; round++) next().forEach(this::apply);

        assertThat(made).filteredOn(move -> overdue.contains(move.id())).hasSizeBetween(3, 6);
    }

    @Test
    void largeGroupsCountForMore() {
        addMembers(3, 0);
        create(2, THREE);
        groups.replaceAll((id, group) -> group.with(group.assignment().weighing(50)));
        create(30, THREE);
        addMembers(3, 0);
        settle(new Random(1));

        assertThat(groups.get(1L).assignment().voters())
                .doesNotContainAnyElementsOf(groups.get(2L).assignment().voters());
    }

    @Test
    void theLossOfAZoneAmongTenThousandGroupsMovesEachLostReplicaOnce() {
        addMembers(201, 3);
        create(10_000, THREE);
        for (long member = 1; member <= 201; member += 3) set(member, false, Presence.LOST);
        settle(null);

        assertThat(made).filteredOn(move -> move.cause() == Move.Cause.REPAIR).hasSize(10_000);
        assertThat(made).hasSizeLessThan(10_500);
    }

    private void changeAtRandom(Random random) {
        int zones = random.nextInt(6);
        addMembers(7 + random.nextInt(20), zones);
        for (int kinds = 0; kinds < 3; kinds++) {
            GroupOptions options = random.nextBoolean() ? THREE : THREE.withReplicas(5);
            create(random.nextInt(40), zones > 0 && random.nextInt(5) == 0 ? options.withHome("z0") : options);
        }
        for (int change = 0; change < 12; change++) {
            Site site = sites.get(random.nextInt(sites.size()));
            switch (random.nextInt(4)) {
                case 0 -> addMembers(1, zones);
                case 1 -> set(site.member(), true, site.presence());
                default -> set(site.member(), site.leaving(), Presence.values()[random.nextInt(3)]);
            }
            round(random);
        }
        for (Site site : List.copyOf(sites)) {
            if (site.presence() == Presence.AWAY) set(site.member(), site.leaving(), Presence.UP);
        }
        settle(random);
        if (!Placer.mostAreSilent(sites)) groups.values().forEach(this::checkAtRest);
    }

    /** Tries every single exchange, and finds none that the placer should have made. */
    private void checkAtRest(Definition group) {
        List<Long> voters = group.assignment().voters();
        if (!group.assignment().isSettled()
                || !Placer.hasQuorum(group, member -> site(member).isUp())) return;
        String home = group.options().home();
        boolean whole = voters.stream().allMatch(voter -> site(voter).takesReplicas());
        Map<Long, Long> loads = loads();
        for (Site spare : sites) {
            if (!spare.takesReplicas() || voters.contains(spare.member())) continue;
            if (!home.isEmpty() && !home.equals(spare.zone())) continue;
            assertThat(whole).as("%s is whole, since %s is spare", group, spare).isTrue();
            for (long voter : voters) {
                if (!home.isEmpty()) assertThat(site(voter).zone()).isEqualTo(home);
                else
                    assertThat(sharing(spare, voter, voters))
                            .isGreaterThanOrEqualTo(sharing(site(voter), voter, voters));
                long load = loads.get(voter);
                if (spare.zone().equals(site(voter).zone()) && isHeaviestOfItsZone(voter, loads))
                    assertThat(load - loads.getOrDefault(spare.member(), 0L))
                            .isLessThanOrEqualTo(Math.max(1, load / 10));
            }
        }
    }

    private boolean isHeaviestOfItsZone(long member, Map<Long, Long> loads) {
        return sites.stream()
                .filter(other -> other.zone().equals(site(member).zone()))
                .allMatch(other -> loads.getOrDefault(other.member(), 0L) <= loads.get(member));
    }

    private long sharing(Site site, long without, List<Long> voters) {
        return voters.stream()
                .filter(voter -> voter != without && site(voter).zone().equals(site.zone()))
                .count();
    }

    private void settle(Random random) {
        for (int rounds = 0; round(random); rounds++)
            assertThat(rounds).as("rounds of moves").isLessThan(1000);
    }

    /** Makes the next moves, and lets some finish, or all if there are no dice. Returns whether there is more to come. */
    private boolean round(Random random) {
        List<Move> moves = next();
        assertThat(moves.stream().map(Move::id).distinct().count()).isEqualTo(moves.size());
        Map<Long, Integer> incoming = new HashMap<>();
        for (Move move : moves) {
            assertThat(incoming.merge(move.to(), 1, Integer::sum)).isLessThanOrEqualTo(Placer.MAX_INCOMING);
            apply(move);
        }
        List<Definition> finishing = groups.values().stream()
                .filter(group -> !group.assignment().isSettled()
                        && site(group.assignment().newcomer()).isUp()
                        && Placer.hasQuorum(group, member -> site(member).isUp()))
                .toList();
        for (Definition group : finishing) {
            if (random == null || random.nextBoolean())
                groups.put(group.id(), group.with(group.assignment().asSettled()));
        }
        return !moves.isEmpty() || !finishing.isEmpty();
    }

    private void apply(Move move) {
        Definition group = groups.get(move.id());
        Assignment now = group.assignment();
        assertThat(site(move.to()).takesReplicas() && !now.voters().contains(move.to()))
                .isTrue();
        if (!now.isSettled()) assertThat(move.from()).isEqualTo(now.newcomer());
        if (site(move.from()).presence() == Presence.AWAY && !site(move.from()).leaving())
            assertThat(move.cause()).isEqualTo(Move.Cause.HOME);
        groups.put(move.id(), group.with(now.moving(move.from(), move.to())));
        made.add(move);
    }

    private List<Move> next() {
        return Placer.nextMoves(sites, List.copyOf(groups.values()), overdue, shunned);
    }

    private void addMembers(int count, int zones) {
        for (int added = 0; added < count; added++)
            sites.add(new Site(sites.size() + 1, zones == 0 ? "" : "z" + sites.size() % zones, false, Presence.UP));
    }

    private void create(int count, GroupOptions options) {
        FirstVoters chooser = new FirstVoters(sites, loads());
        for (int created = 0; created < count; created++) {
            long id = groups.size() + 1;
            Plan plan = new Plan(1, chooser.choose(id, options), List.of());
            groups.put(id, new Definition(id, "g" + id, options, Configuration.first(options, plan), List.of()));
        }
    }

    private Map<Long, Long> loads() {
        Map<Long, Long> loads = new HashMap<>();
        for (Definition group : groups.values()) {
            for (long voter : group.assignment().voters())
                loads.merge(voter, (long) group.assignment().weight(), Long::sum);
        }
        return loads;
    }

    private void set(long member, boolean leaving, Presence presence) {
        sites.set((int) member - 1, new Site(member, site(member).zone(), leaving, presence));
    }

    private Site site(long member) {
        return sites.get((int) member - 1);
    }
}
