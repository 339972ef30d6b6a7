package io.hedgerow.sim.scenario;

import static io.hedgerow.sim.scenario.ZonedScript.REPAIR_AFTER;
import static io.hedgerow.sim.scenario.ZonedScript.THREE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Placement.State;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.Quirks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each plays the story in which one way of getting placement wrong would do harm. */
class PlacementMistakesTest {
    private static final GroupOptions IN_X = THREE.withHome("x");

    @Test
    void formerFoundersThatReturnEmptyBeginNoSecondHistory() {
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3 y1 y2 y3");
        script.create(IN_X.withMaster(ofSeconds(1)));
        script.await(script.group("a").moveHome("y"));
        script.runUntil(() -> script.count("replica.dropped") == 3);
        long won = leasesWonInX(script);

        // Each gets an empty replica and cannot catch up. Together they are a majority of the group's first voters.
        script.cut("x1 x2 x3", "y1 y2 y3");
        script.group("a").moveHome("x");
        script.runUntil(() -> script.placement().joining().contains("x1"));
        script.member("x1").crash();
        script.runUntil(() -> script.placement().joining().contains("x2"));
        script.member("x1").start();
        script.cluster.runFor(ofSeconds(5));
        assertThat(leasesWonInX(script)).isEqualTo(won);
        script.assertServes("y3", "a");

        script.cluster.heal();
        script.settle();
        assertThat(script.placement().voters()).containsExactlyInAnyOrder("x1", "x2", "x3");
        script.assertServes("x1", "y1");
    }

    @Test
    void aLeaverKeepsItsReplicaUntilTheGroupHasSettledWithoutIt() {
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3 x4").create(IN_X);
        script.cut("x3 x4", "x1 x2");
        script.cut("x3", "x4");
        long last = script.write("x1", 5);
        script.admin().remove("x1");
        script.runUntil(() -> script.placement().leaving().contains("x1"));
        script.cluster.runFor(ofSeconds(2));

        // Only x1 has those writes now.
        script.member("x2").crash();
        script.cluster.heal();
        script.runUntil(() -> !script.member("x1").isRunning());

        assertThat(script.read("x4")).isEqualTo(last);
    }

    @Test
    void theOldVoterKeepsItsVoteWhileTheNewOneIsOutOfReach() {
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3 x4").create(IN_X);
        script.cut("x4", "x1 x2 x3");
        script.admin().remove("x1");
        script.cluster.runFor(ofSeconds(3));
        assertThat(script.placement().joining()).containsExactly("x4");

        script.member("x2").crash();
        script.assertServes("x3", "a");
    }

    @Test
    void raftChangesThePlacedVotersByASeal() {
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3 x4").create(IN_X.withProtocol(Protocol.RAFT));
        script.await(script.admin().remove("x1"));

        assertThat(script.placement().voters()).contains("x4");
        assertThat(script.count("raft.joint_entered")).isZero();
    }

    @Test
    void aReplicasFilesGoOnlyOnceItsDroppedRecordIsSynced() {
        ZonedScript script = movedWhileDiskIsSlow();
        assertThat(script.groupFiles("x1")).isNotEmpty();

        script.runUntil(() -> script.count("replica.dropped") == 3);
        assertThat(script.groupFiles("x1")).isEmpty();
    }

    @Test
    void aCrashInTheMiddleOfADropLeavesNothingBehindAndTheMemberCanHoldTheGroupAgain() {
        ZonedScript script = movedWhileDiskIsSlow();
        script.member("x1").crash().disk().syncLatency(ofMillis(1));
        script.member("x1").start();
        script.runUntil(() -> script.groupFiles("x1").isEmpty());

        script.write("a", 30);
        script.await(script.group("a").moveHome("x"));
        script.cluster.members().forEach(SimulatedMember::crash);
        script.cluster.startAll();
        script.member("x2").crash();
        script.assertServes("x1", "a");
    }

    @Test
    void noWriteIsShownWhileAMasterThatWasMovedOutMayStillReadAlone() {
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3 x4", builder -> builder.callTimeout(ofSeconds(30)));
        script.create(IN_X.withLeaseReads(ofSeconds(16)));
        String master = masterOf(script);
        SimulatedMember former = script.member(master);
        Group onFormer = script.group(master);
        script.write(master);
        script.cluster.isolate(master);
        script.runUntil(() -> script.placement().state() == State.SETTLED
                && !script.placement().voters().contains(master));

        CompletableFuture<Result> write = script.submit("x4");
        script.cluster.runFor(ofSeconds(1));
        Result alone = script.await(script.checked.query(former, onFormer, Consistency.LEASE));

        assertThat(write).isNotDone();
        assertThat(script.await(write).position()).isGreaterThan(alone.position());
    }

    @Test
    void aMasterThatIsDrainedHandsOverItsLeaseInsteadOfLettingItRunOut() {
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3 x4").create(IN_X.withLeaseReads(ofSeconds(8)));
        String master = masterOf(script);
        Duration slowest = script.writeDuring("a", () -> {
            script.await(script.admin().remove(master));
            script.cluster.runFor(ofSeconds(1));
        });

        assertThat(slowest).isLessThan(ofSeconds(3));
    }

    @Test
    void aReplicaThatHasBeenLetGoRaisesNoAlarmOverACommandThatItCannotApply() {
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3 x4").create(IN_X);
        script.write("x2");
        script.cut("x1", "a b c");
        script.await(script.admin().remove("x1"));
        Quirks.Bug tooOld = script.checked.quirks().plant("x1", ZonedScript.GROUP, Quirks.Effect.THROWS);
        script.write("x2");
        script.cluster.runFor(ofSeconds(1));

        assertThat(tooOld.position()).isPositive();
        assertThat(script.count("replica.halted")).isZero();
    }

    @Test
    void aRemovalAskedOfAHostWaitsForTheGroupsThatTheHostLacks() {
        ZonedScript script = new ZonedScript("a b c", "x", builder -> {
            Script.shortLog(builder);
            builder.allowTinyLimits().catchUp(8 << 10, 1024);
        });
        script.checked.snapshotBytes(40 << 10);
        script.create(Script.ledger(Protocol.RAFT)).write("a", 300);
        script.cluster.runFor(ofSeconds(1));
        script.join(Member.Role.VOTER, "d");
        Cluster onHost = script.member("x").node().cluster();
        assertThat(script.await(script.group("a").status()).voters()).doesNotContain("d");

        script.await(onHost.remove("c"));

        assertThat(script.await(script.group("a").status()).voters()).containsExactlyInAnyOrder("a", "b", "d");
        assertThat(script.refusal(onHost.promote("x"))).contains("ask a voter");
    }

    @Test
    void aDropIsFinishedAfterARestartThoughTheDirectoryHasNoMajority() {
        ZonedScript script = movedWhileDiskIsSlow();
        Stream.of("a", "b", "x1").forEach(name -> script.member(name).crash());
        script.member("x1").disk().syncLatency(ofMillis(1));
        script.member("x1").start();
        script.cluster.runFor(ofSeconds(2));

        assertThat(script.groupFiles("x1")).isEmpty();
    }

    @Test
    void twoPlacersThatHearDifferentMembersMoveNothing() {
        ZonedScript script = new ZonedScript("z1 z2 z3", "z4 z5");
        script.createMany(10, THREE);
        script.cut("z1", "z2 z4");
        script.cluster.runFor(REPAIR_AFTER.multipliedBy(5));
        assertThat(script.moves()).isZero();

        script.member("z5").crash();
        script.cluster.runFor(REPAIR_AFTER.multipliedBy(5));
        long moves = script.moves();
        script.cluster.runFor(REPAIR_AFTER.multipliedBy(5));
        assertThat(script.moves()).isPositive().isEqualTo(moves);
    }

    /** The group has left x1, whose syncs take so long that it is still dropping its replica. */
    private static ZonedScript movedWhileDiskIsSlow() {
        ZonedScript script =
                new ZonedScript("a b c", "x1 x2 x3 y1 y2 y3", builder -> builder.snapshotAfterBytes(32 << 10));
        script.create(IN_X);
        script.await(script.checked.submit(script.member("x2"), script.group("x2"), 40 << 10));
        script.cluster.runFor(ofSeconds(1));
        script.member("x1").freeze();
        script.await(script.group("x2").moveHome("y"));
        script.member("x1").thaw().disk().syncLatency(ofSeconds(1));
        script.runUntil(() -> script.member("x1").meters().count("replica.dropping") > 0);
        script.cluster.runFor(ofMillis(500));
        return script;
    }

    private static String masterOf(ZonedScript script) {
        script.cluster.runFor(ofSeconds(1));
        return Stream.of("x1", "x2", "x3")
                .filter(name -> script.member(name).meters().count("master.lease_won") > 0)
                .findFirst()
                .orElseThrow();
    }

    private static long leasesWonInX(ZonedScript script) {
        return Stream.of("x1", "x2", "x3")
                .mapToLong(name -> script.member(name).meters().count("master.lease_won"))
                .sum();
    }
}
