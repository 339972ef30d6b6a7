package io.hedgerow.sim.scenario;

import static io.hedgerow.sim.scenario.Quirky.COMMUTING;
import static io.hedgerow.sim.scenario.Quirky.PLAIN;
import static io.hedgerow.sim.scenario.Quirky.QUIETLY_SKEWED;
import static io.hedgerow.sim.scenario.Quirky.SKEWED;
import static io.hedgerow.sim.scenario.QuirkyCluster.options;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.SimulatedMember;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** State machines that make different things of the same history, and those that only seem to. */
class DivergenceTest {
    private static final Protocol ANY = Protocol.QUEPAXA;

    @OnEveryProtocol
    void theOddReplicaNamesTheLastCommandAndStopsServingButGoesOnVoting(Protocol protocol) {
        QuirkyCluster test = new QuirkyCluster(protocol);
        test.quirks("a").skew = 7;
        test.send("b", PLAIN, 40);
        test.send("b", SKEWED);
        test.pass(1);
        test.assertNotServing("a", "its replies differ", "at position 41", "a majority agrees", "adopt-state g");
        test.assertRejected(test.group("a").snapshot(), "position 41");
        assertThat(test.cluster.await(test.group("a").readLog(41, 1)).get(0).command())
                .isEqualTo(SKEWED);
        test.assertServing(41, "b", "c");

        test.member("c").crash();
        test.pass(15);
        test.send("b", PLAIN);
        test.assertServing(42, "b");
        assertThat(test.events("state.suspended")).isEqualTo(1);
    }

    @OnEveryProtocol
    void theOddReplicaTakesTheMajoritysStateUnderLoadAndNeverTheOtherWayRound(Protocol protocol) {
        QuirkyCluster test = new QuirkyCluster(protocol);
        test.assertRejected(test.group("b").adoptStateOf("b"), "is known to differ");
        test.quirks("a").skew = 7;
        test.send("b", SKEWED);
        test.pass(1);
        test.assertRejected(test.group("a").adoptStateOf("a"), "cannot be chosen");
        test.assertRejected(test.group("a").adoptStateOf("b"), "make it on 'b'");
        test.assertRejected(test.group("b").adoptStateOf("z"), "no member 'z'");

        test.cluster.await(test.group("b").adoptStateOf("b"));
        for (int sent = 0; sent < 200; sent++) {
            test.send("c", PLAIN);
            test.cluster.runFor(ofMillis(5));
        }
        test.pass(2);
        test.assertServing(201, "a", "b", "c");
        assertThat(test.events("state.replaced")).isEqualTo(1);
        assertThat(test.events("state.suspended")).isEqualTo(1);
    }

    @OnEveryProtocol
    void withNoMajorityNobodyServesUntilAStateIsChosenAndTheChoiceOutlastsRestarts(Protocol protocol) {
        QuirkyCluster test = new QuirkyCluster(protocol);
        test.quirks("b").skew = 10;
        test.quirks("c").skew = 20;
        test.send("a", SKEWED);
        test.pass(1);
        for (String member : List.of("a", "b", "c")) test.assertNotServing(member, "at position 1", "no majority");

        test.member("a").stop();
        test.cluster.await(test.group("b").adoptStateOf("b"));
        test.pass(3);
        test.assertServing(11, "b", "c");
        Stream.of("b", "c").forEach(member -> test.quirks(member).skew = 0);
        test.cluster.members().forEach(member -> {
            if (member.isRunning()) member.crash();
        });
        test.cluster.startAll();
        test.pass(5);
        test.assertServing(11, "a", "b", "c");
    }

    @Test
    void twoChoicesAtOnceEndInOneState() {
        QuirkyCluster test = new QuirkyCluster(ANY);
        test.quirks("b").skew = 10;
        test.quirks("c").skew = 20;
        test.send("a", SKEWED);
        test.pass(1);
        for (String member : List.of("b", "c")) test.group(member).adoptStateOf(member);
        test.pass(5);
        long total = Tally.valueOf(test.cluster.await(test.group("a").query(PLAIN)));
        assertThat(total).isIn(11L, 21L);
        test.assertServing(total, "a", "b", "c");
    }

    @Test
    void aTieStopsBothUntilTheAbsentMemberBreaksIt() {
        QuirkyCluster test = new QuirkyCluster(ANY);
        test.quirks("a").skew = 7;
        test.member("c").stop();
        test.send("a", SKEWED);
        test.pass(3);
        test.assertNotServing("a", "position 1", "no majority");
        test.assertNotServing("b", "position 1", "no majority");

        test.member("c").start();
        test.pass(5);
        test.assertServing(1, "b", "c");
        test.assertNotServing("a", "a majority agrees");
    }

    @Test
    void aMemberThatIsOnlySlowToAgreeDoesNotStopTheMajority() {
        QuirkyCluster test = new QuirkyCluster(ANY);
        test.quirks("a").skew = 7;
        test.member("c").freeze();
        test.send("b", SKEWED);
        test.pass(1);
        test.member("c").thaw();
        test.pass(15);
        assertThat(test.member("b").meters().count("state.differs")).isEqualTo(1);
        assertThat(test.events("state.suspended")).isEqualTo(1);
        test.assertServing(1, "b", "c");
    }

    @Test
    void aDifferenceThatNoReplyShowsIsFoundByTheDigest() {
        QuirkyCluster test = new QuirkyCluster(options(ANY), builder -> {}, each -> each.digests = true);
        test.quirks("c").skew = 7;
        test.send("a", PLAIN, 3);
        test.send("a", QUIETLY_SKEWED);
        test.pass(1);
        test.assertNotServing("c", "its state differs", "at position 4");
        test.assertServing(4, "a", "b");
    }

    @Test
    void aRestoreThatLosesStateIsFoundInAnIdleGroup() {
        QuirkyCluster test = new QuirkyCluster(options(ANY), builder -> {}, each -> each.digests = true);
        test.send("c", PLAIN, 3);
        test.cluster.await(test.group("c").snapshot());
        test.quirks("c").forgetful = true;
        test.member("c").restart();
        test.pass(3);
        test.assertNotServing("c", "its state differs", "3");

        test.quirks("c").forgetful = false;
        test.member("c").restart();
        test.pass(3);
        test.assertServing(3, "a", "b", "c");
    }

    @Test
    void aDifferenceIsFoundThoughEveryMemberRestartsFromASnapshotBeforeComparing() {
        QuirkyCluster test = new QuirkyCluster(ANY);
        test.quirks("a").skew = 7;
        test.member("c").stop();
        test.send("a", SKEWED);
        test.cluster.runFor(ofMillis(20)).cut("a", "b");
        for (String member : List.of("a", "b"))
            test.cluster.await(test.group(member).snapshot());
        assertThat(test.events("state.differs")).isZero();

        for (String member : List.of("a", "b")) test.member(member).stop();
        test.quirks("a").skew = 0;
        test.cluster.heal().startAll();
        test.pass(5);
        test.assertNotServing("a", "at position 1");
        test.assertServing(1, "b", "c");
    }

    @Test
    void aNewcomerIsNotGivenTheOddReplicasSnapshot() {
        QuirkyCluster test = new QuirkyCluster(options(ANY), Script::shortLog, each -> {});
        test.quirks("a").skew = 7;
        test.send("b", SKEWED);
        for (int round = 0; round < 5; round++) {
            test.send("b", PLAIN, 100);
            test.pass(1);
        }
        assertThat(test.status("a").firstKeptPosition()).isGreaterThan(1);

        SimulatedMember added = test.cluster.newMember("d");
        test.cluster.await(test.member("b").node().cluster().add("d", added.address(), Member.Role.LEARNER));
        test.cluster.cut("d", "b").cut("d", "c");
        test.cluster.await(added.start().node().ready());
        test.pass(10);
        assertThat(test.status("d").appliedPosition()).isZero();
        test.cluster.heal();
        test.pass(10);
        test.assertServing(501, "d");
    }

    @Test
    void anOddMasterGivesUpItsLeaseForGood() {
        QuirkyCluster test = new QuirkyCluster(options(ANY).withLeaseReads(ofSeconds(1)), builder -> {}, each -> {});
        test.cluster.await(test.group("a").master().handOver("a"));
        test.quirks("a").skew = 7;
        test.send("b", SKEWED);
        test.pass(3);
        var tenure = test.group("b").master().current().orElseThrow();
        assertThat(tenure.member()).isNotEqualTo("a");
        assertThat(test.group("a").master().isMine()).isFalse();
        test.pass(10);
        assertThat(test.group("b").master().current()).contains(tenure);
    }

    @Test
    void aMachineWithItsOwnDiskIsComparedFromItsRestartAndRemindedOfAnEarlierDifference() {
        QuirkyCluster test = new QuirkyCluster(options(ANY), builder -> {}, each -> each.durable = true);
        for (String member : List.of("a", "b", "c")) {
            test.send("a", PLAIN, 5);
            test.pass(1);
            test.member(member).restart();
            test.pass(2);
        }
        test.send("a", PLAIN, 5);
        test.pass(1);
        assertThat(test.events("state.differs")).isZero();

        test.quirks("a").skew = 7;
        test.send("b", SKEWED);
        test.pass(1);
        test.member("a").restart();
        test.member("c").restart();
        test.pass(15);
        test.assertNotServing("a", "at position 21");
        test.assertServing(21, "b", "c");

        test.cluster.await(test.group("b").adoptStateOf("b"));
        test.pass(3);
        test.assertServing(21, "a", "b", "c");
    }

    @Test
    void commandsAppliedAheadOfTheirTurnAreNoDifference() {
        QuirkyCluster test = new QuirkyCluster(
                options(Protocol.MENCIUS).withOutOfOrderCommit(),
                builder -> builder.eachLink(link -> link.delay(ofMillis(20))),
                each -> each.digests = true);
        for (int round = 0; round < 200; round++) {
            for (String member : List.of("a", "b", "c")) {
                test.group(member).submit(round % 20 == 0 ? PLAIN : COMMUTING);
                test.cluster.runFor(ofMillis(7));
            }
        }
        test.pass(2);
        assertThat(test.events("batch.applied_early")).isPositive();
        assertThat(test.events("state.differs")).isZero();
        test.assertServing(600, "a", "b", "c");
    }

    @Test
    void aProgramThatWordsItsRepliesAnewIsUpgradedOneMemberAtATimeAndThenComparedAgain() {
        QuirkyCluster test = new QuirkyCluster(ANY);
        for (String member : List.of("a", "b", "c")) {
            test.send(member, PLAIN, 5);
            test.cluster.await(test.group(member).snapshot());
            test.member(member).stop();
            test.quirks(member).version = 1;
            test.member(member).start();
            test.pass(3);
        }
        test.send("a", PLAIN, 5);
        test.pass(1);
        assertThat(test.events("state.differs")).isZero();

        test.quirks("b").skew = 7;
        test.send("a", SKEWED);
        test.pass(1);
        test.assertNotServing("b", "at position 21");
    }

    @Test
    void aGroupFallsSilentOnceItsLastCommandHasBeenCompared() {
        QuirkyCluster test = new QuirkyCluster(ANY);
        test.pass(5);
        long unused = bytesInAMinute(test);
        test.send("a", PLAIN, 50);
        test.pass(2);
        // What remains is the pings between nodes, whose clock readings vary in length.
        assertThat(bytesInAMinute(test)).isCloseTo(unused, withinPercentage(1));
    }

    private static long bytesInAMinute(QuirkyCluster test) {
        long before = test.cluster.link("a", "b").bytesSent();
        test.pass(60);
        return test.cluster.link("a", "b").bytesSent() - before;
    }

    @Test
    void theChecksumStandsStillWhileThePositionDoes() {
        QuirkyCluster test = new QuirkyCluster(options(ANY).withMaster(ofSeconds(1)), builder -> {}, each -> {});
        test.send("a", PLAIN);
        GroupStatus first = test.status("a");
        test.pass(2);
        test.cluster.await(test.group("b").snapshot());
        test.member("b").restart();
        test.pass(3);
        for (String member : List.of("a", "b", "c")) {
            assertThat(test.status(member).decidedPosition()).isEqualTo(1);
            assertThat(test.status(member).checksum()).isEqualTo(first.checksum());
        }
        test.send("a", PLAIN);
        assertThat(test.status("a").checksum()).isNotIn(0L, first.checksum());
    }
}
