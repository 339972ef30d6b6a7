package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus.State;
import io.hedgerow.api.Master;
import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Disk;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A directory that goes back in time has forgotten votes. One that only moves has not, and must not get stuck. */
class CopiedDirectoryTest {
    @OnEveryProtocol
    void aMemberPutBackFromACopyAbstainsUntilItIsReadmitted(Protocol protocol) {
        Script script = new Script(protocol);
        script.member("c").stop();
        Disk.Copy copy = script.member("b").stop().disk().copy();
        script.member("b").start();
        long last = script.write("a", 3);
        script.member("a").stop();
        script.member("b").stop().disk().putBack(copy);

        assertOnlyTheWitnessBringsItBack(script, last);
    }

    @OnEveryProtocol
    void soDoesOneWhoseCopyWasTakenWhileItRan(Protocol protocol) {
        Script script = new Script(protocol);
        script.member("c").crash();
        Disk.Copy copy = script.member("b").disk().copy();
        long last = script.write("a", 3);
        script.member("a").crash();
        script.member("b").crash().disk().putBack(copy);

        assertOnlyTheWitnessBringsItBack(script, last);
    }

    @OnEveryProtocol
    void aRollbackThatKeepsTheFilesIsNoticedByAnyMemberThatSawALaterStart(Protocol protocol) {
        Script script = new Script(protocol);
        Disk.Copy copy = script.member("b").stop().disk().copy();
        script.member("b").start();
        script.write("b");
        script.runFor(ofSeconds(1));
        script.member("c").crash();
        long last = script.write("a", 3);
        script.member("a").crash();
        script.member("b").crash().disk().rollBack(copy);

        assertOnlyTheWitnessBringsItBack(script, last);
    }

    @OnEveryProtocol
    void aRollbackWithinOneRunIsNoticedLongAfterTheStart(Protocol protocol) {
        Script script = new Script(protocol);
        Disk.Copy copy = script.member("b").disk().copy();
        script.write("b", 5);
        script.member("b").crash().disk().rollBack(copy);
        script.cluster.isolate("b");
        script.member("b").start();
        script.runFor(ofSeconds(5));
        script.cluster.heal().runUntil(() -> script.count("b", "repair.behind") > 0);

        script.settle("b");
        script.member("a").crash();
        assertThat(script.write("b")).isEqualTo(7);
    }

    @Test
    void aGroupThatIsYoungerThanTheCopyIsDoubtedToo() {
        Script script = new Script(Protocol.QUEPAXA);
        Disk.Copy copy = script.member("b").disk().copy();
        script.cluster.createGroup("young", Script.ledger(Protocol.RAFT));
        script.member("b").crash().disk().putBack(copy);
        script.member("b").start();
        script.settle("b");
        assertThat(script.count("b", "repair.readmitted")).isEqualTo(3);
    }

    @OnEveryProtocol
    void aSoleMemberAMajorityOrAllMayMoveToNewDisks(Protocol protocol) {
        for (int[] shape : new int[][] {{1, 1}, {2, 1}, {3, 2}, {3, 3}, {5, 3}}) {
            Script script = new Script(protocol, builder -> builder.members(shape[0]));
            script.cluster.members().forEach(SimulatedMember::stop);
            script.cluster.members().stream()
                    .limit(shape[1])
                    .forEach(moved -> moved.disk().moveToNewDisk());
            script.cluster.startAll();
            assertThat(script.write("a")).isEqualTo(2);
            script.cluster.members().forEach(member -> script.settle(member.name()));
        }
    }

    @Test
    void aMovedMajorityWaitsForTheLastVoter() {
        Script script = new Script(Protocol.QUEPAXA);
        script.cluster.members().forEach(member -> member.stop().disk().moveToNewDisk());
        script.member("a").start();
        script.member("b").start();
        script.runFor(ofSeconds(5));
        assertThat(script.status("a").detail()).contains("is a copy");
        script.member("c").start();
        assertThat(script.write("a")).isEqualTo(2);
    }

    @Test
    void aMajorityThatWentBackDoesNotPassForOneThatMoved() {
        Script script = new Script(Protocol.QUEPAXA);
        Disk.Copy b = script.member("b").disk().copy();
        Disk.Copy c = script.member("c").disk().copy();
        script.write("a", 3);
        script.runFor(ofSeconds(1));
        script.cluster.members().forEach(SimulatedMember::stop);
        script.member("b").disk().putBack(b);
        script.member("c").disk().putBack(c);
        script.cluster.startAll().runFor(ofSeconds(5));
        assertThat(script.status("b").detail()).contains("has gone back");
        assertThat(script.rejection(script.query("b", Consistency.LINEARIZABLE)))
                .isEqualTo(Reason.TIMED_OUT);
    }

    @Test
    void aCopyFromWhenTheMemberWasAloneDoesNotServeAlone() {
        Script script =
                new Script(Protocol.QUEPAXA, builder -> builder.members(1).eachLink(link -> link.delay(ofMillis(5))));
        Disk.Copy copy = script.member("a").disk().copy();
        script.join("b", Member.Role.VOTER);
        script.join("c", Member.Role.VOTER);
        long last = script.write("b", 5);
        script.member("a").stop().disk().putBack(copy);
        script.runFor(ofSeconds(2));
        script.member("a").start();
        assertThat(script.read("a")).isEqualTo(last);
    }

    @Test
    void aHaltedGroupDoesNotKeepAMovedMemberInDoubt() {
        SimulatedCluster cluster =
                Script.builder().stateMachine("tally", Tally::new).start();
        cluster.createGroup("halted", GroupOptions.of("tally"));
        cluster.createGroup("healthy", GroupOptions.of("tally"));
        cluster.member("a").group("halted").submit(Tally.POISON);
        for (SimulatedMember member : cluster.runFor(ofSeconds(2)).members()) {
            member.stop().disk().moveToNewDisk();
            member.start();
            cluster.runFor(ofSeconds(10));
        }
        cluster.member("c").crash();
        cluster.member("b").restart();
        assertThat(Tally.valueOf(
                        cluster.await(cluster.member("a").group("healthy").submit(Tally.ONE))))
                .isEqualTo(1);
    }

    @Test
    void anOrdinaryRestartRaisesNoDoubt() {
        Script script = new Script(Protocol.QUEPAXA);
        Load load = script.load(ofMillis(5), "a");
        for (int round = 0; round < 5; round++) {
            script.member("b").crash().start();
            script.runFor(ofMillis(700));
        }
        load.finish();
        assertThat(script.cluster.events().keySet()).noneMatch(event -> event.startsWith("repair."));
    }

    @OnEveryProtocol
    void aCloneBesideItsOriginalIsToldToStop(Protocol protocol) {
        Script script = new Script(protocol);
        Load load = script.load(ofMillis(20), "a", "b");
        SimulatedMember clone = startCloneOfB(script);
        script.cluster.runUntil(() -> !clone.isRunning());
        load.finish();
        assertThat(clone.stopCause().orElseThrow()).hasMessageContaining("is a copy of the other");
        assertThat(script.count("b", "repair.behind")).isZero();
    }

    /** Each of the other members sees one of the two, so neither can tell that there are two. */
    @OnEveryProtocol
    void aCloneAndItsOriginalNeverVoteInTheSameEpoch(Protocol protocol) {
        Script script = new Script(protocol);
        script.cluster.cut("b", "c").runFor(ofSeconds(2));
        startCloneOfB(script);
        script.cluster.cut("b2", "a").runUntil(() -> script.count("b2", "repair.readmitted") > 0);
        script.cluster.runUntil(() -> script.count("b", "repair.behind") > 0);
        script.write("a", 20);
    }

    @OnEveryProtocol
    void aCloneDoesNotTakeItsOriginalsLeaseForItsOwn(Protocol protocol) {
        Script script = new Script(Script.ledger(protocol).withLeaseReads(ofSeconds(4)), builder -> {});
        script.await(script.group("a").master().handOver("b"));
        script.cluster.cut("b", "c").runFor(ofSeconds(2));
        script.await(script.group("a").master().handOver("b"));
        SimulatedMember clone = startCloneOfB(script);
        script.cluster.cut("b2", "a");
        Master original = script.group("b").master();
        Master copy = clone.group(Script.GROUP).master();
        assertThat(script.cluster.tryRunUntil(() -> original.isMine() && copy.isMine(), ofSeconds(20)))
                .isFalse();
    }

    @OnEveryProtocol
    void anOriginalThatRestartsDoesNotTakeItsClonesLeaseForItsOwn(Protocol protocol) {
        Script script = new Script(Script.ledger(protocol).withMaster(ofSeconds(4)), builder -> {});
        script.await(script.group("a").master().handOver("b"));
        script.runFor(ofSeconds(2));
        // All count the lease anew from their starts, so the clone is the first to bid.
        script.cluster.members().forEach(SimulatedMember::crash);
        SimulatedMember clone = startCloneOfB(script);
        script.member("a").start();
        script.member("c").start();
        script.runFor(ofSeconds(1));
        Master copy = clone.group(Script.GROUP).master();
        script.cluster.runUntil(() -> copy.isMine() || script.count("b2", "repair.trusted") > 0);

        script.cluster.isolate("b2");
        script.member("b").start();
        script.runFor(ofMillis(500));
        Master original = script.group("b").master();
        assertThat(script.cluster.tryRunUntil(() -> original.isMine() && copy.isMine(), ofSeconds(10)))
                .isFalse();
    }

    @OnEveryProtocol
    void aCloneThatPassesForARestartWaitsOutItsOriginalsLease(Protocol protocol) {
        Script script = new Script(Script.ledger(protocol).withMaster(ofSeconds(20)), builder -> {});
        SimulatedMember clone = replaceMasterByCloneOfItsVolume(script);
        Master original = script.group("b").master();
        Master copy = clone.group(Script.GROUP).master();

        script.cluster.runUntil(copy::isMine);
        assertThat(original.isMine()).isFalse();
        assertThat(script.count("b2", "repair.behind") + script.count("b2", "repair.copied"))
                .isZero();
    }

    @OnEveryProtocol
    void norDoesItsProgressReleaseAWriteThatItsOriginalsLeaseReadsWouldMiss(Protocol protocol) {
        for (String writer : List.of("a", "b2")) {
            Script script = new Script(Script.ledger(protocol).withLeaseReads(ofSeconds(8)), builder -> {});
            replaceMasterByCloneOfItsVolume(script);
            Master original = script.group("b").master();

            script.write(writer);
            assertThat(original.isMine()).isFalse();
        }
    }

    /** The copy is current and keeps its files' identity, so nothing raises a doubt. The original goes on, cut off. */
    private static SimulatedMember replaceMasterByCloneOfItsVolume(Script script) {
        SimulatedMember original = script.member("b");
        script.await(script.group("a").master().handOver("b"));
        script.cluster.runUntil(script.group("b").master()::isMine);
        script.runFor(ofMillis(200));
        script.cluster.isolate("b").runFor(ofSeconds(2));
        Disk.Copy volume = original.disk().copy();
        SimulatedMember clone = script.cluster.cloneOf(original, volume, "b2");
        clone.disk().rollBack(volume);
        script.cluster.cut("b", "b2");
        clone.start().group(Script.GROUP);
        assertThat(script.group("b").master().isMine()).isTrue();
        return clone;
    }

    private static SimulatedMember startCloneOfB(Script script) {
        SimulatedMember original = script.member("b");
        return script.cluster.cloneOf(original, original.disk().copy(), "b2").start();
    }

    /** Only a has the last writes now. */
    private static void assertOnlyTheWitnessBringsItBack(Script script, long last) {
        script.member("b").start();
        script.member("c").start();
        script.runFor(ofSeconds(3));
        assertThat(script.rejection(script.query("c", Consistency.LINEARIZABLE)))
                .isEqualTo(Reason.TIMED_OUT);
        assertThat(script.status("b").state()).isEqualTo(State.REPAIRING);

        script.member("a").start();
        script.settle("b");
        assertThat(script.read("b")).isEqualTo(last);
        script.member("a").crash();
        assertThat(script.write("b")).isEqualTo(last + 1);
    }
}
