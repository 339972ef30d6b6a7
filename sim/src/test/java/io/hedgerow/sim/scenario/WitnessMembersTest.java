package io.hedgerow.sim.scenario;

import static io.hedgerow.sim.scenario.Refereed.awaitWhole;
import static io.hedgerow.sim.scenario.Refereed.staysOpen;
import static io.hedgerow.sim.scenario.Refereed.twoSites;
import static io.hedgerow.sim.scenario.WitnessTest.assertServesInTime;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.RemovedException;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.sim.internal.check.CheckedCluster;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Founding with a witness, and repairing, moving and replacing it or a voter beside it. */
class WitnessMembersTest {
    /** What can happen to a witness's directory. */
    enum Mishap {
        WIPED,
        DAMAGED,
        MOVED,
        ROLLED_BACK
    }

    @ParameterizedTest
    @EnumSource(Mishap.class)
    void aWitnessThatMayHaveForgottenComesBackAsANewOneUnaided(Mishap mishap) {
        Script script = twoSites(Protocol.RAFT);
        SimulatedMember witness = script.member("w");
        Disk.Copy early = witness.disk().copy();
        script.member("b").crash();
        script.write("a");
        script.member("b").start();
        awaitWhole(script);
        long seals = script.count("a", "epoch.sealed");

        Disk disk = witness.stop().disk();
        switch (mishap) {
            case WIPED -> disk.wipe();
            case DAMAGED -> script.damage("w", "grants");
            case MOVED -> disk.moveToNewDisk();
            case ROLLED_BACK -> disk.rollBack(early);
        }
        witness.start();
        script.cluster.runUntil(() -> script.count("a", "epoch.sealed") >= seals + 2);
        awaitWhole(script);
        script.member("a").crash();
        assertServesInTime(script, "b");
    }

    @OnProtocolsWithWitness
    void aVoterThatLostItsDiskIsReplacedUnaided(Protocol protocol) {
        Script script = twoSites(protocol);
        script.checked.wipe(script.member("a"));
        assertServesInTime(script, "b");
        script.await(script.member("a").start().node().ready());
        awaitWhole(script);
        script.member("b").crash();
        assertServesInTime(script, "a");
    }

    @OnProtocolsWithWitness
    void aVoterThatWentBackIsReadmittedByTheOtherHalfAlone(Protocol protocol) {
        Script script = twoSites(protocol);
        Disk.Copy early = script.member("a").disk().copy();
        script.write("a", 5);
        script.member("a").stop().disk().putBack(early);
        script.member("a").start();
        awaitWhole(script);
        assertThat(script.count("a", "repair.readmitted")).isEqualTo(2);
        script.member("b").crash();
        assertThat(script.read("a")).isEqualTo(6);
    }

    @Test
    void allThreeCanMoveToNewDisksAtOnce() {
        Script script = twoSites(Protocol.QUEPAXA);
        script.cluster.members().forEach(member -> member.stop().disk().moveToNewDisk());
        script.cluster.startAll();
        awaitWhole(script);
        script.member("a").crash();
        assertServesInTime(script, "b");
    }

    @Test
    void anOldCopyOfTheGrantedHalfDoesNotPassForOneThatMoved() {
        Script script = twoSites(Protocol.QUEPAXA);
        Disk.Copy early = script.member("a").disk().copy();
        script.member("b").crash();
        script.write("a", 5);
        script.member("w").stop();
        script.member("a").crash().disk().putBack(early);
        script.member("a").start();
        script.member("b").start();
        assertThat(staysOpen(script, script.query("b", Consistency.LINEARIZABLE)))
                .isTrue();
        script.member("w").start();
        assertThat(staysOpen(script, script.query("b", Consistency.LINEARIZABLE)))
                .isTrue();
    }

    @OnProtocolsWithWitness
    void aWitnessIsAddedLaterIsIdleBesideThreeVotersAndIsRemoved(Protocol protocol) {
        Script script = Refereed.script(Script.ledger(protocol), builder -> {});
        SimulatedMember witness = script.cluster.newMember("w").witness(true);
        script.await(script.admin("a").add("w", witness.address(), Member.Role.WITNESS));
        script.await(witness.start().node().ready());
        awaitWhole(script);
        script.member("c").crash();
        assertServesInTime(script, "a");
        assertThat(script.count("w", "witness.granted")).isZero();

        script.await(script.admin("a").remove("c"));
        awaitWhole(script);
        script.member("a").crash();
        assertServesInTime(script, "b");
        script.member("a").start();
        awaitWhole(script);

        script.await(script.admin("a").remove("w"));
        script.cluster.runUntil(() -> !witness.isRunning());
        assertThat(witness.stopCause()).containsInstanceOf(RemovedException.class);
        assertServesInTime(script, "a");
    }

    @Test
    void aDegradedGroupTakesInANewWitnessAndCanThenSeal() {
        Script script = twoSites(Protocol.QUEPAXA);
        script.member("b").crash();
        script.write("a");
        script.cluster.createGroup("gives-the-directory-a-grant", Script.ledger(Protocol.QUEPAXA));
        script.member("w").stop().disk().moveToNewDisk();
        script.await(script.member("w").start().node().ready());
        script.runFor(ofSeconds(3));
        script.await(script.group("a").switchProtocol(Protocol.RAFT));
        assertServesInTime(script, "a");
    }

    @Test
    void noSealEndsAGrantWhileTheWitnessIsDown() {
        Script script = twoSites(Protocol.QUEPAXA);
        script.join("l", Member.Role.LEARNER);
        awaitWhole(script);
        script.member("b").crash();
        script.write("a");
        script.member("w").crash();
        script.runFor(ofSeconds(2));
        assertThatThrownBy(() -> script.await(script.group("a").switchProtocol(Protocol.RAFT)))
                .hasMessageContaining("would end the grant");
        script.member("l").stop().disk().moveToNewDisk();
        script.member("l").start();
        script.runFor(ofSeconds(5));
        assertServesInTime(script, "a");

        script.member("w").start();
        script.cluster.runUntil(() -> script.count("l", "repair.trusted") > 0);
        assertServesInTime(script, "a");
    }

    @Test
    void aSiteThatIsGoneForGoodIsReplacedWhileDegraded() {
        Script script = twoSites(Protocol.RAFT);
        script.member("a").crash();
        SimulatedMember successor = script.cluster.newMember("c");
        script.await(script.admin("b").replace("a", "c", successor.address()));
        script.await(successor.start().node().ready());
        awaitWhole(script);
        assertThat(script.status("b").voters()).containsExactlyInAnyOrder("b", "c");
        assertThat(script.count("b", "raft.joint_entered")).isZero();
        script.member("b").crash();
        assertServesInTime(script, "c");
    }

    @Test
    void aBackupFoundsANewClusterBesideAnEmptyWitness() throws IOException {
        Script script = twoSites(Protocol.QUEPAXA);
        ByteArrayOutputStream backup = new ByteArrayOutputStream();
        script.member("a").node().backup(backup, Consistency.LINEARIZABLE);
        CheckedCluster next =
                script.checked.successor(Script.builder().members("a", "b").witness("w"));
        next.inherit(script.checked, Script.GROUP, 1);
        for (String name : List.of("a", "b"))
            next.cluster().member(name).restore(new ByteArrayInputStream(backup.toByteArray()));
        next.cluster().startAll().runFor(ofSeconds(2)).member("a").crash();
        SimulatedMember survivor = next.cluster().member("b");
        Result result = next.cluster().await(next.submit(survivor, survivor.group(Script.GROUP), 16));
        assertThat(result.position()).isEqualTo(2);
    }

    @Test
    void aWitnessListsTheMembersAndRefusesEveryCallThatNeedsData() {
        Script script = twoSites(Protocol.QUEPAXA);
        Node witness = script.member("w").node();
        assertThat(script.await(witness.health()).isHealthy()).isTrue();
        assertThat(witness.cluster().id()).isEqualTo(script.admin("a").id());
        assertThat(witness.cluster().members())
                .extracting(Member::role)
                .containsExactly(Member.Role.VOTER, Member.Role.VOTER, Member.Role.WITNESS);
        assertThatThrownBy(() -> script.await(witness.group(Script.GROUP))).hasMessageContaining("'w' is a witness");
        assertThat(script.rejection(witness.cluster().remove("a"))).isEqualTo(Reason.CONFLICT);
        script.cluster.isolate("w").runFor(ofSeconds(2));
        assertThat(script.await(witness.health()).toString()).contains("reaches no voter");
    }

    @Test
    void aGroupWithAWitnessCannotSwitchToEPaxos() {
        Script script = twoSites(Protocol.QUEPAXA);
        assertThatThrownBy(() -> script.await(script.group("a").switchProtocol(Protocol.EPAXOS)))
                .hasMessageContainingAll("epaxos", "witness");
        assertThat(script.status("a").protocol()).isEqualTo(Protocol.QUEPAXA);
    }

    @Test
    void aWitnessThatRestartsAtANewAddressIsListedThere() {
        Script script = twoSites(Protocol.QUEPAXA);
        script.member("w").stop().moveTo("w:7100").start();
        awaitWhole(script);
        assertThat(script.admin("a").members()).extracting(Member::address).contains("w:7100");
    }

    @Test
    void aDirectoryCannotChangeItsRole() {
        Script script = twoSites(Protocol.QUEPAXA);
        assertThatThrownBy(() -> script.member("w").stop().witness(false).start())
                .hasMessageContaining("belongs to a witness");
        assertThatThrownBy(() -> script.member("a").stop().witness(true).start())
                .hasMessageContaining("not to a witness");
    }

    @Test
    void foundersThatAWitnessCouldNotHelpAreRefusedWithTheReason() {
        assertRefused(cluster -> cluster.member("c").witness(true), "at most one witness");
        assertRefused(
                cluster ->
                        List.of("a", "w").forEach(name -> cluster.member(name).zone("east")),
                "both are in zone 'east'");
        assertRefused(
                cluster ->
                        List.of("a", "b").forEach(name -> cluster.member(name).zone("east")),
                "more than half of the voters");
    }

    @Test
    void foundingWithAWitnessWaitsForAFounderOfTheEarlierRelease() {
        SimulatedCluster cluster =
                Script.builder().members("a", "b").witness("w").build();
        cluster.member("b").newestLevel(1);
        cluster.members().forEach(SimulatedMember::start);
        cluster.runFor(ofSeconds(3));
        assertThat(cluster.await(cluster.member("w").node().health()).toString())
                .contains("needs format level 2");
        cluster.member("b").stop().newestLevel(2).start();
        for (SimulatedMember member : cluster.members())
            cluster.await(member.node().ready());
        assertThat(cluster.member("b").node().cluster().members())
                .extracting(Member::role)
                .contains(Member.Role.WITNESS);
    }

    private static void assertRefused(Consumer<SimulatedCluster> mistake, String reason) {
        SimulatedCluster cluster = Script.builder().witness("w").build();
        mistake.accept(cluster);
        cluster.members().forEach(SimulatedMember::start);
        cluster.runFor(ofSeconds(3));
        assertThat(cluster.members().stream().flatMap(member -> member.stopCause().stream()))
                .isNotEmpty()
                .allSatisfy(cause -> assertThat(cause).hasMessageContaining(reason));
        assertThat(cluster.member("a").node().ready()).isNotDone();
    }
}
