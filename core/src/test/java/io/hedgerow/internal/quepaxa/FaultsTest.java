package io.hedgerow.internal.quepaxa;

import static io.hedgerow.internal.quepaxa.Clusters.term;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How soon, in simulated time, service is back after faults and under attack. Member 1 leads at first. */
class FaultsTest {
    private static final Duration LAN_GAP = ofMillis(2);
    private static final Duration WAN_GAP = ofMillis(20);

    @ParameterizedTest
    @ValueSource(longs = {2, 5})
    void aKilledLeaderCostsMilliseconds(long origin) {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(5);
        Load load = new Load(cluster, LAN_GAP, origin).run(ofMillis(100));

        cluster.crash(1);

        assertThat(load.run(ofMillis(200)).drain().worst()).isLessThan(ofMillis(20));
        assertThat(term(cluster, origin)).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 5})
    void aFrozenLeaderCostsLittleMoreThanTheFloorOfTheDelay(long origin) {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(5);
        Load load = new Load(cluster, LAN_GAP, origin).run(ofMillis(100));

        cluster.isolate(1);

        assertThat(load.run(ofMillis(200)).drain().worst()).isLessThan(ofMillis(50));
        assertThat(term(cluster, origin)).isEqualTo(2);
    }

    @Test
    void aLeaderWithASlowDiskDoesNotSetThePace() {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(3).syncDelay(1, ofMillis(200));

        Load load = Load.everywhere(cluster, LAN_GAP).run(ofSeconds(2)).drain();

        assertThat(load.worst()).isLessThanOrEqualTo(ofMillis(4));
    }

    @Test
    void aSlowLeaderThatWinsEverySlotIsStillReplaced() {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(3);
        Load load = Load.everywhere(cluster, ofMillis(1));

        // So gradually that its stream of proposals never has a gap for a hedge to slip into.
        for (int delay = 1; delay <= 60; delay++) {
            delayOutput(cluster, 1, ofMillis(delay));
            load.run(ofMillis(3));
        }
        load.run(ofMillis(200));

        assertThat(cluster.leader(2)).isNotEqualTo(1);
    }

    @Test
    void aSlowFollowerCannotTakeOver() {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(5);
        Load load = Load.everywhere(cluster, WAN_GAP).run(ofSeconds(12));
        long term = term(cluster, 1);

        delayOutput(cluster, 2, ofMillis(590));
        delayOutput(cluster, 3, ofMillis(590));
        load.run(ofSeconds(10)).drain();

        assertThat(term(cluster, 1)).isEqualTo(term);
    }

    @Test
    void aLeaderWhoseNearestFollowersAreDelayedStaysOnTheFastPath() {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(5);
        for (long near : List.of(2L, 3L, 4L))
            cluster.linkDelay(1, near, ofMillis(30)).linkDelay(near, 1, ofMillis(30));
        Load load = Load.everywhere(cluster, ofMillis(25)).run(ofMillis(1500));

        delayOutput(cluster, 2, ofMillis(530));
        delayOutput(cluster, 3, ofMillis(530));
        load.run(ofMillis(1000)).drain();

        assertThat(cluster.events(Events.HEDGE)).isPositive();
        assertThat(cluster.events(Events.SLOW_PATH)).as("the first election").isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 5})
    void theOneMemberThatIsStillConnectedToAllTakesOver(long hub) {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(5);
        Load load = new Load(cluster, LAN_GAP, hub).run(ofMillis(100));

        cutAllBut(cluster, hub);

        assertThat(load.run(ofSeconds(8)).drain().worst()).isLessThan(ofMillis(60));
        assertThat(cluster.leader(hub)).isEqualTo(hub);
    }

    @Test
    void membersThatReachOnlyTheHubAreServedThroughIt() {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(5);
        cutAllBut(cluster, 4);
        Load load = Load.everywhere(cluster, LAN_GAP).run(ofSeconds(2)).reset();

        assertThat(load.run(ofSeconds(2)).drain().median()).isLessThanOrEqualTo(LAN_GAP);
        assertThat(cluster.leader(4)).isEqualTo(4);
        long read = cluster.read(2);
        assertThat(cluster.settle().host(2).canRead(read)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"2, true, true", "3, true, true", "2, true, false", "3, true, false", "2, false, true"})
    void leadershipSettlesOnTheMemberThatBridgesABrokenLink(long cutOff, boolean outward, boolean inward) {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(3);
        if (outward) cluster.cut(1, cutOff);
        if (inward) cluster.cut(cutOff, 1);
        Load load = Load.everywhere(cluster, ofMillis(4)).run(ofSeconds(3)).reset();

        load.run(ofSeconds(5)).drain();

        assertThat(cluster.leader(1)).isEqualTo(5 - cutOff);
        assertThat(load.worst()).isLessThan(ofMillis(50));
    }

    @Test
    void anAttackerWhoFollowsTheLeaderHardlyMovesTheMedian() {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(5);
        Load load = Load.everywhere(cluster, WAN_GAP);
        Duration calm = load.run(ofSeconds(15)).median();

        load.reset();
        for (int round = 0; round < 8; round++) {
            long victim = cluster.leader(1 + round % 5);
            delayOutput(cluster.linkDelay(ofMillis(90)), victim, ofMillis(590));
            load.run(ofMillis(1500));
            assertThat(cluster.members()).noneMatch(member -> cluster.leader(member) == victim);
            load.run(ofMillis(3500));
        }

        assertThat(load.drain().median())
                .isLessThanOrEqualTo(calm.multipliedBy(5).dividedBy(4));
    }

    @Test
    void anAttackerWhoFindsEachLeaderAtOnceIsLeftWithNoneUntilItStops() {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(5);
        Load load = Load.everywhere(cluster, WAN_GAP).with(() -> delayNewestLeader(cluster));

        load.run(ofSeconds(30));
        assertThat(cluster.events(Events.LEADERLESS)).isPositive();
        assertThat(load.median()).isLessThan(ofMillis(1200));

        cluster.linkDelay(ofMillis(90));
        Load quiet = Load.everywhere(cluster, ofMillis(200)).run(ofSeconds(60));
        assertThat(quiet.reset().run(ofSeconds(5)).median()).isLessThanOrEqualTo(ofMillis(400));
    }

    @Test
    void theFirstSpellWithoutALeaderIsBrief() {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(5);
        Load attacked = Load.everywhere(cluster, WAN_GAP).with(() -> delayNewestLeader(cluster));
        for (int tries = 0; tries < 1000 && newestLeader(cluster) != Host.NOBODY; tries++) attacked.run(WAN_GAP);
        assertThat(newestLeader(cluster)).isEqualTo(Host.NOBODY);

        Load.everywhere(cluster.linkDelay(ofMillis(90)), WAN_GAP).run(ofSeconds(8));

        assertThat(newestLeader(cluster)).isNotEqualTo(Host.NOBODY);
    }

    @Test
    void anAttackerWhoNeedsSecondsToFindEachLeaderCausesOnlyTakeovers() {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(5);
        Load load = Load.everywhere(cluster, WAN_GAP).run(ofSeconds(15));

        for (int round = 0; round < 12; round++) {
            long leader = newestLeader(cluster);
            delayOutput(cluster.linkDelay(ofMillis(90)), leader, ofMillis(590));
            delayOutput(cluster, leader % 5 + 1, ofMillis(590));
            load.run(ofMillis(2300));
            assertThat(newestLeader(cluster)).isNotIn(leader, Host.NOBODY);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void spellsWithoutALeaderGrowWhileEveryLeaderIsCutOff(long firstOrigin) {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(5);
        Load load = new Load(cluster, ofMillis(100), firstOrigin, firstOrigin % 5 + 1);
        List<Long> spells = new ArrayList<>();

        for (int term = 0; term < 12 && spells.size() < 3; term++) {
            long leader = newestLeader(cluster);
            long since = cluster.now();
            if (leader != Host.NOBODY) cluster.isolate(leader);
            for (int tries = 0; tries < 600 && newestLeader(cluster) == leader; tries++) load.run(ofMillis(100));
            if (leader == Host.NOBODY) spells.add(cluster.now() - since);
            else cluster.members().forEach(other -> cluster.connect(leader, other));
        }

        assertThat(spells).hasSize(3);
        assertThat(spells.get(2)).isGreaterThan(spells.get(0) * 3 / 2);
    }

    @ParameterizedTest
    @ValueSource(longs = {20, 200})
    void delaysAtOtherFollowersDoNotHoldUpAClaimAgainstASilentLeader(long gapMillis) {
        assertThat(claimsSoonWhileTwoAndThreeAreDelayed(4, ofMillis(gapMillis))).isTrue();
    }

    @Test
    void butADelayedFollowerLetsTheOthersGoFirst() {
        assertThat(claimsSoonWhileTwoAndThreeAreDelayed(2, WAN_GAP)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 20, 100, 500, 3000})
    void everyFixedDelayKeepsUpWithTheLoadAndReplacesADeadLeader(long millis) {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(5);
        cluster.tuning(Clusters.tuning(ofMillis(millis).toNanos(), true));
        Load load = new Load(cluster, ofMillis(50), 2, 3, 4, 5);

        assertThat(load.run(ofSeconds(5)).drain().median()).isLessThan(ofMillis(1500));
        cluster.isolate(1);
        load.run(ofSeconds(5)).drain();
        assertThat(cluster.host(2).agreed().leader()).isNotEqualTo(1);
    }

    @Test
    void aPauseOfEveryProcessIsNotBlamedOnTheLeader() {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(3).propose(2, "x");

        cluster.pause(ofMillis(300)).settle();

        assertThat(cluster.applied(2)).contains("x");
        assertThat(cluster.events(Events.HEDGE) + cluster.events(Events.PLEA)).isZero();
    }

    private static boolean claimsSoonWhileTwoAndThreeAreDelayed(long origin, Duration gap) {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(5);
        Load load = new Load(cluster, gap, origin).run(ofMillis(600));
        delayOutput(cluster, 2, ofMillis(590));
        delayOutput(cluster, 3, ofMillis(590));
        load.run(ofSeconds(1));
        assertThat(newestLeader(cluster)).isEqualTo(1);

        cluster.isolate(1).propose(origin, "unheard");
        long end = cluster.now() + ofMillis(400).toNanos();
        while (cluster.now() < end && !isClaiming(cluster, origin)) cluster.advance(WAN_GAP);
        return isClaiming(cluster, origin);
    }

    private static boolean isClaiming(CoreCluster<Message, Schedule> cluster, long member) {
        return cluster.inFlight().stream()
                .anyMatch(envelope -> envelope.from() == member
                        && envelope.message() instanceof Message.Record request
                        && LeaderChange.in(request.value().id().note()) != null);
    }

    private static long newestLeader(CoreCluster<Message, Schedule> cluster) {
        return cluster.members().stream()
                .map(member -> cluster.host(member).agreed())
                .max(Comparator.comparingLong(Schedule::term))
                .orElseThrow()
                .leader();
    }

    private static void delayNewestLeader(CoreCluster<Message, Schedule> cluster) {
        long victim = newestLeader(cluster);
        cluster.linkDelay(ofMillis(90));
        if (victim != Host.NOBODY) delayOutput(cluster, victim, ofMillis(2000));
    }

    private static void delayOutput(CoreCluster<Message, Schedule> cluster, long member, Duration delay) {
        cluster.members().forEach(other -> cluster.linkDelay(member, other, delay));
    }

    private static void cutAllBut(CoreCluster<Message, Schedule> cluster, long hub) {
        for (long one : cluster.members()) {
            for (long other : cluster.members()) {
                if (one != hub && other != hub) cluster.cut(one, other);
            }
        }
    }
}
