package io.hedgerow.sim.scenario;

import static io.hedgerow.sim.scenario.Refereed.awaitWhole;
import static io.hedgerow.sim.scenario.Refereed.staysOpen;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Master;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Disk;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Groups in which fewer than a majority decide, and correspondingly more must take part in finding what they did. */
class CommitQuorumTest {
    private static final List<Protocol> PROTOCOLS = List.of(Protocol.QUEPAXA, Protocol.MULTI_PAXOS, Protocol.RAFT);

    @ParameterizedTest
    @EnumSource(names = {"QUEPAXA", "MULTI_PAXOS", "RAFT"})
    void aWriteWaitsOnlyForTheNearestVoterAndOneFailureIsSurvived(Protocol protocol) {
        Script script = fiveVoters(Script.ledger(protocol));
        for (String far : List.of("c", "d", "e")) script.cluster.link(far, "a").delay(ofMillis(40));
        script.runFor(ofSeconds(2));
        script.lead("a");
        long start = script.cluster.nanoTime();
        long written = script.write("a");
        assertThat(Duration.ofNanos(script.cluster.nanoTime() - start)).isLessThan(ofMillis(10));

        script.member("a").crash();
        assertThat(script.read("e")).isEqualTo(written);
        assertThat(script.write("e")).isEqualTo(written + 1);
    }

    @Test
    void aMajorityCannotTakeOverFromACommitQuorum() {
        for (Protocol protocol : PROTOCOLS) {
            Script script = fiveVoters(Script.ledger(protocol));
            script.cluster.isolate("a", "b");
            long written = script.write("a");
            CompletableFuture<Result> rival = script.submit("c");
            CompletableFuture<Result> read = script.query("d", Consistency.LINEARIZABLE);
            assertThat(staysOpen(script, rival)).isTrue();
            assertThat(read).isNotDone();
            assertThat(script.status("c").detail()).contains("commit quorum of 2");
            assertThat(script.write("a")).isEqualTo(written + 1);

            script.cluster.heal();
            assertThat(script.await(rival).position()).isEqualTo(written + 2);
        }
    }

    @Test
    void anElectionNeedsAMajorityEvenIfFewerWouldMeetEveryCommitQuorum() {
        Script script =
                Refereed.script(Script.ledger(Protocol.RAFT).withCommitQuorum(3), builder -> builder.members(4));
        script.lead("a");
        long elections = script.cluster.events().get("raft.elected");
        script.cluster.isolate("a", "b");
        script.member("a").restart();
        script.submit("b");
        assertThat(staysOpen(script, script.submit("c"))).isTrue();
        assertThat(script.cluster.events()).containsEntry("raft.elected", elections);
    }

    @ParameterizedTest
    @EnumSource(names = {"QUEPAXA", "MULTI_PAXOS", "RAFT"})
    void aWriteSurvivesWhenOneOfItsTwoVotersForgetsIt(Protocol protocol) {
        Script script = fiveVoters(Script.ledger(protocol));
        Disk.Copy early = script.member("a").disk().copy();
        script.cluster.isolate("a", "b");
        long written = script.write("a");
        script.member("a").crash().disk().putBack(early);
        script.member("b").crash();
        script.runFor(ofSeconds(5));
        script.cluster.heal();
        script.member("a").start();
        assertThat(staysOpen(script, script.query("c", Consistency.LINEARIZABLE)))
                .isTrue();
        script.member("b").start();
        awaitWhole(script);
        assertThat(script.read("a")).isEqualTo(written);
    }

    @Test
    void aMasterKeepsItsLeaseOnACommitQuorumAndTheMajorityElectsNoOther() {
        Script script = fiveVoters(Script.ledger(Protocol.MULTI_PAXOS).withLeaseReads(ofSeconds(1)));
        for (SimulatedMember member : script.cluster.members())
            script.checked.watchMaster(member, member.group(Script.GROUP));
        Master master = script.group("a").master();
        script.await(master.handOver("a"));
        script.cluster.runUntil(master::isMine).isolate("a", "b").runFor(ofSeconds(5));
        long written = script.write("b");
        assertThat(master.isMine()).isTrue();
        assertThat(script.await(script.query("a", Consistency.LEASE)).position())
                .isEqualTo(written);
    }

    @Test
    void theQuorumOutlivesSealsAndSnapshotsAndShrinksWithTheVoters() {
        Script script = fiveVoters(Script.ledger(Protocol.RAFT));
        assertThatThrownBy(() -> script.await(script.group("a").switchProtocol(Protocol.MENCIUS)))
                .hasMessageContaining("a commit quorum needs");
        script.await(script.admin("a").remove("e"));
        assertThat(script.cluster.events()).doesNotContainKey("raft.joint_entered");
        script.await(script.group("a").switchProtocol(Protocol.MULTI_PAXOS));
        script.await(script.group("a").snapshot());
        script.member("a").restart();
        script.lead("a");
        script.cluster.isolate("a", "b");
        script.write("a");

        script.cluster.heal();
        for (String leaver : List.of("d", "c", "b")) {
            awaitWhole(script);
            script.await(script.admin("a").remove(leaver));
        }
        assertThat(script.write("a")).isEqualTo(script.read("a"));
        assertThat(script.status("a").voters()).containsExactly("a");
    }

    private static Script fiveVoters(GroupOptions options) {
        Script script = Refereed.script(options.withCommitQuorum(2), builder -> builder.members(5));
        script.lead("a");
        return script;
    }
}
