package io.hedgerow.sim.scenario;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Master;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A member or a cluster that has lost some of its past must not act as if that had never been. */
class ForgottenStateTest {
    private static final long TALLY = 600;

    @OnEveryProtocol
    void aWipedMemberAnswersNoStaleReadFromItsEmptyState(Protocol protocol) {
        Script script = new Script(protocol, builder -> builder.eachLink(link -> link.delay(Duration.ofMillis(20))));
        long last = script.write("a", 20);
        Node node = script.member("c").wipe().start().node();
        script.cluster.runUntil(() -> !node.groups().isEmpty());
        assertThat(script.await(script.query("c", Consistency.STALE)).position())
                .isEqualTo(last);
    }

    @OnEveryProtocol
    void norDoesItSaveAnEmptyBackup(Protocol protocol) throws IOException {
        Script script = new Script(protocol, builder -> builder.eachLink(link -> link.delay(Duration.ofMillis(20))));
        long last = script.write("a", 20);
        Node node = script.member("c").wipe().start().node();
        assertThat(node.backup(new ByteArrayOutputStream(), Consistency.STALE)).containsEntry(Script.GROUP, last);
    }

    @OnEveryProtocol
    void norOnceItIsReadyWhileALargeSnapshotIsStillOnItsWay(Protocol protocol) {
        SimulatedCluster cluster = wipeBehindALargeSnapshot(protocol);
        assertThat(Tally.valueOf(cluster.await(cluster.member("c").group("t").query(Tally.ONE, Consistency.STALE))))
                .isEqualTo(TALLY);
    }

    @OnEveryProtocol
    void norDoesItSaveAnEmptyBackupThen(Protocol protocol) throws IOException {
        Node node = wipeBehindALargeSnapshot(protocol).member("c").node();
        assertThat(node.backup(OutputStream.nullOutputStream(), Consistency.STALE))
                .containsEntry("t", TALLY);
    }

    @OnEveryProtocol
    void damageToTheLastCommitForgetsNoVoteThoughItsOnlyWitnessIsDown(Protocol protocol) {
        Script script = new Script(protocol);
        script.runFor(ofSeconds(1));
        script.member("c").crash();
        long last = script.write("a", 2);
        script.member("a").crash();
        assertThat(script.member("b").crash().disk().damageLastCommit()).isTrue();

        script.member("b").start();
        script.member("c").start();
        script.runFor(ofSeconds(3));
        script.query("c", Consistency.LINEARIZABLE); // the checker fails an answer without the last write
        script.runFor(ofSeconds(5));
        script.member("a").start();
        assertThat(script.read("b")).isEqualTo(last);
    }

    @OnEveryProtocol
    void everyRestoreGivesOutFencingTokensBeyondAllEarlierOnes(Protocol protocol) throws IOException {
        SimulatedCluster cluster =
                Script.builder().stateMachine("tally", Tally::new).start();
        cluster.createGroup("t", GroupOptions.of("tally").withProtocol(protocol).withMaster(ofSeconds(2)));
        cluster.await(cluster.member("a").group("t").submit(Tally.ONE));
        ByteArrayOutputStream backup = new ByteArrayOutputStream();
        cluster.member("a").node().backup(backup, Consistency.LINEARIZABLE);

        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < 50; i++)
                cluster.await(cluster.member("a").group("t").submit(Tally.ONE));
            String other = tenure(cluster).member().equals("a") ? "b" : "a";
            cluster.await(cluster.member("a").group("t").master().handOver(other));
            long token = tenure(cluster).token();

            cluster.members().forEach(SimulatedMember::wipe);
            for (SimulatedMember member : cluster.members())
                member.restore(new ByteArrayInputStream(backup.toByteArray()));
            cluster.startAll();
            assertThat(tenure(cluster).token()).isGreaterThan(token);
        }
    }

    @Test
    void aRestoreTellsEachStateMachineToMoveItsCountersOn() throws IOException {
        SimulatedCluster cluster =
                Script.builder().stateMachine("tally", Tally::new).start();
        cluster.createGroup("t", GroupOptions.of("tally"));
        cluster.await(cluster.member("a").group("t").submit(Tally.ONE));
        ByteArrayOutputStream backup = new ByteArrayOutputStream();
        cluster.member("a").node().backup(backup, Consistency.LINEARIZABLE);
        for (int i = 0; i < 50; i++)
            cluster.await(cluster.member("a").group("t").submit(Tally.ONE));

        cluster.members().forEach(SimulatedMember::wipe);
        for (SimulatedMember member : cluster.members()) member.restore(new ByteArrayInputStream(backup.toByteArray()));
        cluster.startAll().await(cluster.member("a").group("t").submit(Tally.ONE));

        assertThat(cluster.member("a").stateMachine("t", Tally.class).movedTo).isGreaterThan(51);
    }

    /** Returns as soon as c is ready again, which takes less time than the state of group t takes to reach it. */
    private static SimulatedCluster wipeBehindALargeSnapshot(Protocol protocol) {
        ClusterBuilder builder = Script.builder().catchUpBytesPerSecond(1 << 20).stateMachine("tally", Tally::new);
        Script.shortLog(builder);
        SimulatedCluster cluster = builder.start();
        cluster.createGroup("t", GroupOptions.of("tally").withProtocol(protocol));
        // Two rounds, so that the log no longer reaches back to its beginning.
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < TALLY / 2; i++)
                cluster.await(cluster.member("a").group("t").submit(Tally.ONE));
            cluster.runFor(ofSeconds(1));
            for (String holder : List.of("a", "b")) {
                cluster.member(holder).stateMachine("t", Tally.class).paddingBytes = 9 << 20;
                cluster.await(cluster.member(holder).group("t").snapshot());
            }
        }
        cluster.runFor(ofSeconds(30));
        cluster.await(cluster.member("c").wipe().start().node().ready());
        return cluster;
    }

    private static Master.Tenure tenure(SimulatedCluster cluster) {
        Master master = cluster.member("a").group("t").master();
        cluster.runFor(Duration.ofSeconds(1)).runUntil(() -> master.current().isPresent());
        return master.current().orElseThrow();
    }
}
