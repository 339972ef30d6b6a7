package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Master;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedMember;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The known mistakes of Raft implementations that lie in the runtime here. The core's own tests have the rest. */
class RaftMistakesTest {
    private static final Duration LEASE = ofSeconds(2);

    private Script script;

    @Test
    void aWriteThatOnlyTheFollowersHadSavedSurvivesTheLeadersPowerCut() {
        script = new Script(Protocol.RAFT);
        script.lead("a");
        script.member("a").disk().syncLatency(ofSeconds(5));
        long written = script.write("a");
        script.member("a").crash().disk().syncLatency(ofMillis(1));
        script.member("b").crash();
        script.member("a").start();

        assertThat(script.read("a")).isEqualTo(written);
    }

    @Test
    void aLeaseIsTimedFromItsRequestAndNotFromTheLateReply() {
        Master master = startWithMasterA();
        for (String other : List.of("b", "c")) script.cluster.link(other, "a").delay(ofMillis(400));
        script.runFor(LEASE);
        long renewals = script.count("a", "master.lease_won");
        script.cluster
                .runUntil(() -> script.count("a", "master.lease_won") > renewals)
                .isolate("a");

        script.runFor(LEASE.minusMillis(400));
        assertThat(master.isMine()).isFalse();
    }

    @Test
    void followersThatRestartAndElectAnotherLeaderDoNotUndercutALease() {
        Master master = startWithMasterA();
        long before = script.write("a");
        script.cluster.isolate("a");
        script.member("b").restart();
        script.member("c").restart();
        CompletableFuture<Result> write = script.submit("b");
        script.cluster.runUntil(() -> script.applied("b") > before);

        assertThat(master.isMine()).isTrue();
        assertThat(script.await(script.query("a", Consistency.LEASE)).position())
                .isEqualTo(before);
        script.await(write);
        assertThat(master.isMine()).isFalse();
    }

    @Test
    void noLeaseReadIsStaleAfterATransferThatTheMasterNeverHeardTheEndOf() {
        Master master = startWithMasterA();
        long transfers = script.count("a", "raft.transfer");
        script.group("a").transferLeadership("b");
        script.cluster
                .runUntil(() -> script.count("a", "raft.transfer") > transfers)
                .isolate("a");
        script.write("b");

        assertThat(master.isMine()).isFalse();
        assertThat(script.rejection(script.query("a", Consistency.LEASE)))
                .isEqualTo(RejectedException.Reason.TIMED_OUT);
    }

    @Test
    void aFollowerThatCompactionOvertookTakesASnapshotAndThenCountsInTheQuorum() {
        script = new Script(Protocol.RAFT, Script::shortLog);
        script.lead("a");
        script.cluster.isolate("c");
        script.write("a", 400);
        script.runFor(ofSeconds(5));
        script.cluster.heal();
        script.member("b").crash();
        long written = script.write("a");

        assertThat(script.count("c", "catch_up.snapshot")).isPositive();
        assertThat(script.read("c")).isEqualTo(written);
    }

    @Test
    void aSnapshotThatTheLeadersEntriesOvertookDoesNotRollTheStateBack() {
        script = new Script(Protocol.RAFT, Script::shortLog);
        script.lead("a");
        for (String other : List.of("a", "b")) script.cluster.link(other, "c").block();
        script.write("a", 400);
        script.runFor(ofMillis(500));
        script.member("c").disk().syncLatency(ofMillis(500));
        script.cluster.link("b", "c").unblock();
        script.runFor(ofMillis(100));
        script.cluster.link("a", "c").unblock();
        long written = script.write("a");
        script.cluster.runUntil(() -> script.applied("c") == written);
        assertThat(script.count("c", "catch_up.snapshot"))
                .as("still being saved")
                .isZero();

        script.cluster.isolate("c").runUntil(() -> script.count("c", "catch_up.snapshot") > 0);
        assertThat(script.status("c").decidedPosition()).isEqualTo(written);
        assertThat(script.applied("c")).isEqualTo(written);
    }

    @Test
    void aRestartAppliesEveryEntryThoughItReadsThemInSmallPieces() {
        script = new Script(Protocol.RAFT, builder -> builder.catchUp(1 << 20, 256));
        long written = script.write("a", 100);
        script.cluster.members().forEach(SimulatedMember::restart);

        for (String member : List.of("a", "b", "c"))
            assertThat(script.read(member)).isEqualTo(written);
    }

    @Test
    void aCallerWhoseEntryWasReplacedGetsItsOwnResultAndNotThatOfTheIndex() {
        script = new Script(Protocol.RAFT);
        script.lead("a");
        script.cluster.isolate("a");
        CompletableFuture<Result> displaced = script.submit("a");
        long rival = script.write("b");
        script.cluster.heal();

        assertThat(script.await(displaced).position()).isEqualTo(rival + 1);
    }

    @Test
    void aSnapshotKnowsWhichBatchesItHoldsSoThatARetryDoesNotApplyTwice() {
        script = new Script(Protocol.RAFT, Script::shortLog);
        script.lead("a");
        long before = script.read("c");
        for (String other : List.of("a", "b")) script.cluster.link(other, "c").block();
        script.submit("c");
        script.cluster.runUntil(() -> script.applied("a") > before);
        long written = script.write("a", 400);
        script.runFor(ofSeconds(5));
        script.cluster.heal();

        assertThat(script.write("c")).isEqualTo(written + 1);
        assertThat(script.count("c", "catch_up.snapshot")).isPositive();
    }

    private Master startWithMasterA() {
        script = new Script(Script.ledger(Protocol.RAFT).withLeaseReads(LEASE), builder -> {});
        for (String member : List.of("a", "b", "c")) {
            script.checked.watchMaster(script.member(member), script.group(member));
        }
        Master master = script.group("a").master();
        script.await(master.handOver("a"));
        script.lead("a");
        script.cluster.runUntil(master::isMine);
        return master;
    }
}
