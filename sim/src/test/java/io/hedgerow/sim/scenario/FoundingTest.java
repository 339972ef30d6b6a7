package io.hedgerow.sim.scenario;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FoundingTest {
    private static void assertOneClusterForms(SimulatedCluster cluster) {
        cluster.startAll().createGroup("g", Script.ledger(Protocol.QUEPAXA));
        assertThat(cluster.members().stream()
                        .map(member -> member.node().cluster().id())
                        .distinct())
                .hasSize(1);
        for (SimulatedMember member : cluster.members()) cluster.runUntil(member::isSettled);
    }

    private static SimulatedCluster unstarted() {
        return new CheckedCluster(Script.builder()).cluster();
    }

    @Test
    void aMajorityOfTheFoundersIsNotEnough() {
        SimulatedCluster cluster = unstarted();
        CompletableFuture<Void> ready = cluster.member("a").start().node().ready();
        cluster.member("b").start();
        cluster.runFor(ofSeconds(30));
        assertThat(ready).isNotDone();
        assertOneClusterForms(cluster);
    }

    @Test
    void aFounderMayCrashOrBeWipedAtAnyPointOfFounding() {
        long renounced = 0;
        for (int operations = 1; operations <= 30; operations++) {
            for (boolean wiped : List.of(false, true)) {
                SimulatedCluster cluster = unstarted();
                cluster.members().forEach(SimulatedMember::start);
                SimulatedMember victim = cluster.member("b");
                victim.disk().interruptAfter(operations, victim::crash);
                cluster.runFor(ofSeconds(1));
                victim.crash().disk().heal();
                if (wiped) victim.wipe();
                assertOneClusterForms(cluster);
                renounced += cluster.events().getOrDefault("founding.renounced", 0L);
            }
        }
        assertThat(renounced).isPositive();
    }

    @Test
    void aFullDiskOnlyDelaysFounding() {
        SimulatedCluster cluster = unstarted();
        cluster.members().forEach(SimulatedMember::start);
        cluster.member("b").disk().fill();
        cluster.runFor(ofSeconds(3));
        assertThat(cluster.member("b").isRunning()).isTrue();
        cluster.member("b").disk().freeSpace();
        assertOneClusterForms(cluster);
    }

    @Test
    void twoEmptyMembersFoundNoRivalWhileTheThirdIsAway() {
        Script script = new Script(Protocol.QUEPAXA);
        script.member("a").crash();
        CompletableFuture<Void> ready = script.member("b").wipe().start().node().ready();
        script.member("c").wipe().start();
        script.runFor(ofSeconds(30));
        assertThat(ready).isNotDone();

        // The majority is gone for good, and nothing happens by itself.
        script.member("a").start();
        assertThatThrownBy(() -> script.write("a")).isInstanceOf(HedgerowException.class);
        assertThat(ready).isNotDone();
    }

    @Test
    void aSoleFounderThatLostItsDiskFoundsNothingWhileItsFirstClusterCalls() {
        Script script = new Script(Protocol.QUEPAXA, builder -> builder.members(1));
        script.join("b", Member.Role.VOTER);
        script.join("c", Member.Role.VOTER);
        script.member("a").wipe();
        script.runFor(ofSeconds(30));
        CompletableFuture<Void> ready = script.member("a").start().node().ready();
        script.runFor(ofSeconds(3));
        script.cluster.isolate("a").runFor(ofSeconds(10));
        assertThat(ready).isNotDone();

        script.cluster.heal();
        script.member("a").stop().join(List.of(script.member("b"))).start();
        script.settle("a");
        assertThat(script.write("a")).isEqualTo(2);
    }

    @Test
    void foundersWaitUntilAllHaveTheSameToken() {
        SimulatedCluster cluster = Script.builder().build();
        cluster.members().forEach(member -> member.clusterToken("live"));
        cluster.member("c").clusterToken("staging");
        cluster.members().forEach(SimulatedMember::start);
        CompletableFuture<Void> ready = cluster.member("a").node().ready();
        cluster.runFor(ofSeconds(10));
        assertThat(ready).isNotDone();
        cluster.member("c").stop().clusterToken("live").start();
        cluster.await(ready);
    }

    @Test
    void anEmptyNodeWithAnotherTokenTakesNoSeat() {
        Script script = new Script(Protocol.QUEPAXA);
        CompletableFuture<Void> ready =
                script.member("c").wipe().clusterToken("staging").start().node().ready();
        script.runFor(ofSeconds(20));
        assertThat(ready).isNotDone();
        script.await(script.member("c").stop().clusterToken("").start().node().ready());
    }

    @Test
    void anUpgradedMemberThatNeverHadTheTokenKeepsNobodyOut() {
        SimulatedCluster cluster = Script.builder().build();
        cluster.members().forEach(member -> member.newestLevel(1).clusterToken("live"));
        cluster.member("a").clusterToken("");
        for (SimulatedMember member : cluster.startAll().members()) {
            member.stop().newestLevel(2).start();
            cluster.runFor(ofSeconds(2));
        }
        cluster.await(cluster.member("c").wipe().start().node().ready());
    }

    @Test
    void aMemberKeepsItsFirstTokenAndAJoinerNeedsNone() {
        SimulatedCluster cluster = Script.builder().build();
        cluster.members().forEach(member -> member.clusterToken("live"));
        cluster.await(cluster.startAll().member("a").node().ready());
        cluster.runFor(ofSeconds(1)).member("a").clusterToken("").restart();
        SimulatedMember joiner = cluster.newMember("d");
        cluster.await(cluster.member("b").node().cluster().add("d", joiner.address(), Member.Role.LEARNER));
        cluster.await(joiner.start().node().ready());

        SimulatedMember wiped = cluster.member("c").wipe().join(List.of(cluster.member("a"), joiner));
        cluster.await(wiped.start().node().ready());
    }

    @Test
    void aSoleFounderThatLostItsDiskStopsOnHearingFromItsFirstCluster() {
        Script script = new Script(Protocol.QUEPAXA, builder -> builder.members(1));
        script.join("b", Member.Role.VOTER);
        script.join("c", Member.Role.VOTER);
        script.cluster.isolate("a");
        script.await(script.member("a").wipe().start().node().ready());
        script.cluster.heal().runUntil(() -> !script.member("a").isRunning());
        assertThat(script.member("a").stopCause().orElseThrow()).hasMessageContaining("have it join");
        assertThat(script.write("b")).isEqualTo(2);
    }

    @Test
    void aMemberThatFrozeDoesNotTakeASuccessorForASecondNode() {
        Script script = new Script(Protocol.QUEPAXA);
        // A power cut closes no connection, so the others count the old c as heard for another second.
        script.member("c").wipe().start();
        script.runFor(Duration.ofMillis(500));
        List.of("a", "b").forEach(name -> script.member(name).freeze());
        script.runFor(Duration.ofMillis(3200));
        List.of("a", "b").forEach(name -> script.member(name).thaw());
        script.settle("c");
        assertThat(script.write("c")).isEqualTo(2);
    }

    @Test
    void aSecondNodeUnderARunningMembersNameIsRefused() {
        Script script = new Script(Protocol.QUEPAXA);
        SimulatedMember twin = script.cluster.newMember("x").runAs("c").start();
        script.cluster.runUntil(() -> !twin.isRunning());
        assertThat(twin.stopCause().orElseThrow()).hasMessageContaining("another node called 'c'");
        assertThat(script.write("c")).isEqualTo(2);
    }

    @Test
    void anotherMembersDirectoryIsRefused() {
        Script script = new Script(Protocol.QUEPAXA);
        assertThatThrownBy(script.member("c").kill().runAs("d")::start)
                .hasMessageContaining("belongs to the member 'c'");
    }
}
