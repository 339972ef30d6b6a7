package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.GroupStatus.State;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Quirks;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Ledgers on disk, with up to five files of 50 KB each that checkpoints share, and one that each makes anew. */
class CheckpointsTest {
    private static final int FILE_BYTES = 50_000;

    private final Set<String> inMemory = new HashSet<>();

    @Test
    void aCheckpointWritesOnlyWhatIsNewAndReplacesTheLast() {
        Script script = start();
        script.write("a", 50);
        snapshot(script, "a");
        script.write("a");
        Disk disk = script.member("a").disk();
        long before = disk.bytesWritten();
        snapshot(script, "a");
        assertThat(disk.bytesWritten() - before).isBetween((long) FILE_BYTES, 2L * FILE_BYTES);
        assertThat(files(script, "a", "-files-")).hasSize(7);
    }

    @Test
    void aRestartOpensTheCheckpointAndReplaysTheRest() {
        Script script = start();
        script.write("a", 30);
        snapshot(script, "b");
        long last = script.write("a", 30);
        script.cluster.members().forEach(SimulatedMember::restart);
        assertThat(script.read("b")).isEqualTo(last);
        assertThat(script.cluster.events()).doesNotContainKeys("repair.snapshot", "catch_up.snapshot");
    }

    @Test
    void powerMayFailAtAnyStepOfPublishing() {
        for (int step = 1; step <= 40; step++) {
            Script script = start(builder -> builder.members(1), checked -> {});
            script.write("a", 30);
            snapshot(script, "a");
            long last = script.write("a", 12);
            SimulatedMember a = script.member("a");
            a.disk().interruptAfter(step, a::crash);
            script.group("a").snapshot();
            script.runFor(ofSeconds(1));
            a.disk().heal();
            a.restart();
            assertThat(script.read("a")).isEqualTo(last);
            assertThat(script.count("a", "repair.snapshot") + script.count("a", "repair.state"))
                    .as("step %d", step)
                    .isZero();
        }
    }

    @Test
    void orOfATransfer() {
        for (int step = 1; step <= 130; step += 3) {
            Script script = start();
            long last = leaveBehind(script, "c");
            SimulatedMember c = script.member("c").start();
            c.disk().interruptAfter(step, c::crash);
            script.runFor(ofSeconds(1));
            c.disk().heal();
            c.restart();
            assertThat(script.read("c")).isEqualTo(last);
            assertThat(script.count("c", "repair.snapshot") + script.count("c", "repair.state"))
                    .as("step %d", step)
                    .isZero();
            script.runFor(ofSeconds(1));
        }
    }

    @Test
    void aTransferFinishesWhileWritesGoOnAndTheSourceMovesToNewerCheckpoints() {
        Script script = start(builder -> builder.allowTinyLimits().catchUp(100_000, 8_000), checked -> {});
        leaveBehind(script, "c");
        script.member("c").start();
        long before = script.count("a", "checkpoint.taken");
        while (script.count("c", "catch_up.checkpoint") == 0) {
            script.write("a", 5);
            snapshot(script, "a");
            snapshot(script, "b");
            assertThat(script.cluster.nanoTime()).isLessThan(ofSeconds(60).toNanos());
        }
        assertThat(script.count("a", "checkpoint.taken") - before).isGreaterThan(5);
        assertThat(script.read("c")).isEqualTo(script.read("a"));
    }

    @Test
    void finishedFilesOutliveARestartAndOneThatWasDamagedMeanwhileIsFetchedAgain() {
        Script script = start(builder -> builder.allowTinyLimits().catchUp(100_000, 8_000), checked -> {});
        long last = leaveBehind(script, "c");
        SimulatedMember c = script.member("c").start();
        script.cluster.runUntil(() -> finished(script).size() == 4);
        c.kill().disk().flip(finished(script).get(0), 100);
        long before = c.computer().bytesReceived();
        c.start();
        assertThat(script.read("c")).isEqualTo(last);
        assertThat(c.computer().bytesReceived() - before).isBetween(3L * FILE_BYTES, 4L * FILE_BYTES + 40_000);
        assertThat(script.count("c", "repair.state")).isZero();
        script.runFor(ofSeconds(1));
        assertThat(files(script, "c", "-fetched/")).isEmpty();
    }

    @Test
    void damageThatAMachineFindsIsMendedFromAnotherMember() {
        Script script = start();
        long last = outrunTheLog(script);
        script.member("c").kill().disk().flip(files(script, "c", "-files-.*run").get(0), 100);
        script.member("c").start();
        script.cluster.runUntil(() -> script.count("c", "catch_up.checkpoint") > 0);
        assertThat(script.read("c")).isEqualTo(last);
        script.member("c").restart();
        assertThat(script.read("c")).isEqualTo(last);
        assertThat(script.count("c", "repair.state")).isOne();
    }

    @Test
    void soIsAFileThatWasDamagedBeforeItWasFirstHashed() {
        Script script = start();
        script.write("a", 300);
        script.member("c").disk().flip(files(script, "c", "-work-").get(4), 100);
        script.runFor(ofSeconds(15));
        snapshot(script, "c");
        script.member("c").restart();
        script.cluster.runUntil(() -> script.count("c", "catch_up.checkpoint") > 0);
        assertThat(script.read("c")).isEqualTo(301);
    }

    @Test
    void soIsDamageThatNobodyReads() {
        Script script = start();
        outrunTheLog(script);
        script.member("c").disk().flip(files(script, "c", "-files-.*run").get(0), 100);
        script.runFor(Duration.ofMinutes(11));
        assertThat(script.count("c", "catch_up.checkpoint")).isOne();
        assertThat(script.count("a", "checkpoint.checked")).isOne();
        assertThat(script.status("c").state()).isEqualTo(State.SERVING);
    }

    @Test
    void aSourceThatSendsADamagedFileIsToldAndMendsItself() {
        Script script = start();
        long last = leaveBehind(script, "c");
        script.member("a").disk().flip(files(script, "a", "-files-.*run").get(0), 100);
        script.cluster.cut("b", "c").member("c").start();
        script.cluster.runUntil(() -> script.count("a", "repair.state") > 0).heal();
        script.settle("a", "c");
        assertThat(List.of(script.read("a"), script.read("c"))).containsOnly(last);
        assertThat(script.count("c", "repair.state"))
                .as("the damage did not spread")
                .isZero();
    }

    @Test
    void aFileWhoseSyncFailedIsInNoCheckpoint() {
        Script script = start(builder -> builder.members(1), checked -> {});
        long last = script.write("a", 3);
        script.runFor(ofSeconds(5));
        script.member("a").disk().failNextSync();
        script.group("a").snapshot();
        script.runFor(ofSeconds(3));
        assertThat(script.count("a", "repair.state")).isOne();
        snapshot(script, "a");
        script.member("a").restart();
        assertThat(script.read("a")).isEqualTo(last);
    }

    @Test
    void aFullDiskStopsOneReplicaUntilThereIsRoomAndLosesNothing() {
        Script script = start();
        script.write("a", 50);
        snapshot(script, "c");
        script.member("c").disk().fill();
        long last = script.write("a", 12);
        script.runFor(ofSeconds(3));
        assertThat(script.status("c").state()).isEqualTo(State.DISK_FULL);
        assertThatThrownBy(() -> script.write("c")).hasMessageContaining("disk is full");
        script.member("c").disk().freeSpace();
        script.settle("c");
        assertThat(script.read("c")).isEqualTo(last);
    }

    @Test
    void aMemberWhoseMachineIsInMemoryIsSentAStreamAndMovesToDiskLater() {
        inMemory.add("c");
        Script script = start();
        long last = leaveBehind(script, "c");
        script.member("c").start();
        assertThat(script.read("c")).isEqualTo(last);
        assertThat(script.cluster.events()).containsKey("snapshot.exported").doesNotContainKey("catch_up.checkpoint");
        inMemory.clear();
        script.member("c").restart();
        script.cluster.runUntil(() -> script.count("c", "checkpoint.taken") > 0);
        assertThat(script.read("c")).isEqualTo(last);
    }

    @Test
    void snapshotsStayStreamsUntilTheLevelIsRaisedAndPowerMayFailAtAnyStepAfter() {
        for (int step = 1; step <= 60; step += 2) {
            Script script = start(
                    builder -> builder.members(1),
                    checked -> checked.cluster().member("a").newestLevel(1));
            long last = outrunTheLog(script);
            SimulatedMember a = script.member("a").stop().newestLevel(2).start();
            assertThat(script.read("a")).isEqualTo(last);
            assertThat(files(script, "a", "-files-")).isEmpty();
            a.disk().interruptAfter(step, a::crash);
            script.admin("a").raiseFormatLevel();
            script.runFor(ofSeconds(2));
            a.disk().heal();
            a.restart();
            script.await(script.admin("a").raiseFormatLevel());
            script.runFor(ofSeconds(1));
            assertThat(files(script, "a", "-files-")).as("step %d", step).isNotEmpty();
            a.restart();
            assertThat(script.read("a")).isEqualTo(last);
        }
    }

    @Test
    void aDeletedGroupLeavesNoFolder() {
        Script script = start();
        outrunTheLog(script);
        script.member("c").kill();
        script.await(script.member("a").node().deleteGroup(Script.GROUP));
        script.member("c").start();
        script.runFor(ofSeconds(2));
        script.member("c").restart();
        script.runFor(ofSeconds(2));
        for (String member : List.of("a", "b", "c"))
            assertThat(files(script, member, "snapshot-1-")).isEmpty();
    }

    private Script start() {
        return start(builder -> {}, checked -> {});
    }

    private Script start(Consumer<ClusterBuilder> settings, Consumer<CheckedCluster> beforeStart) {
        return new Script(
                Script.ledger(Protocol.QUEPAXA),
                settings.andThen(Script::shortLog),
                beforeStart.andThen(checked ->
                        checked.snapshotBytes(FILE_BYTES).ledgersOnDisk(member -> !inMemory.contains(member.name()))));
    }

    private static long leaveBehind(Script script, String member) {
        script.member(member).kill();
        return outrunTheLog(script);
    }

    private static long outrunTheLog(Script script) {
        long last = script.write("a", 300);
        script.runFor(ofSeconds(15));
        return last;
    }

    private static void snapshot(Script script, String member) {
        script.await(script.group(member).snapshot());
        script.runFor(ofMillis(50));
    }

    private static List<String> files(Script script, String member, String pattern) {
        return script.member(member).disk().files().stream()
                .filter(Pattern.compile(pattern).asPredicate())
                .toList();
    }

    private static List<String> finished(Script script) {
        return files(script, "c", "-fetched/[0-9a-f]{64}");
    }

    @Test
    void aMemberInMemoryThatHasGoneAstrayAdoptsTheStateOfOneOnDisk() {
        inMemory.add("c");
        Script script = start();
        outrunTheLog(script);
        script.checked.quirks().plant("c", Script.GROUP, Quirks.Effect.STAINS_REPLIES);
        long last = script.write("a");
        script.runFor(ofSeconds(1));
        assertThat(script.status("c").state()).isEqualTo(State.HALTED);
        script.await(script.group("a").adoptStateOf("a"));
        script.runFor(ofSeconds(1));
        assertThat(script.read("c")).isEqualTo(last);
        assertThat(script.count("a", "snapshot.exported")).isOne();
    }
}
