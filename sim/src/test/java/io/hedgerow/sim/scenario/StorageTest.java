package io.hedgerow.sim.scenario;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Disk;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Disks that fill, tear, fail, rot and vanish. */
class StorageTest {
    @OnEveryProtocol
    void fullDisksAcknowledgeNothingUnsavedAndCarryOnWhenFreed(Protocol protocol) {
        Script script = new Script(protocol);
        script.member("b").disk().fill();
        script.member("c").disk().fill();
        CompletableFuture<Result> large = script.checked.submit(script.member("a"), script.group("a"), 100_000);
        script.runFor(ofSeconds(3));
        assertThat(large).isNotDone();
        assertThat(script.count("b", "log.disk_full")).isPositive();

        script.member("b").disk().freeSpace();
        assertThat(script.await(large).position()).isEqualTo(2);
        script.member("a").crash();
        script.member("c").disk().freeSpace();
        assertThat(script.read("c")).isEqualTo(2);
    }

    @OnEveryProtocol
    void aSnapshotThatFindsNoRoomLeavesNoFileAndIsTakenLater(Protocol protocol) {
        Script script = new Script(protocol);
        script.runFor(ofSeconds(1));
        script.member("a").disk().fill();
        CompletableFuture<Long> snapshot = script.group("a").snapshot();
        script.runFor(ofMillis(2500));
        assertThat(script.count("a", "snapshot.failed")).isPositive();
        assertThat(script.member("a").disk().files()).noneMatch(file -> file.startsWith("snapshot"));
        script.member("a").disk().freeSpace();
        assertThat(script.await(snapshot)).isEqualTo(1);
    }

    @OnEveryProtocol
    void allMembersLosePowerInTheMiddleOfAWrite(Protocol protocol) {
        Script script = new Script(protocol);
        for (int operations = 1; operations <= 12; operations++) {
            script.write("a");
            script.member("b")
                    .disk()
                    .interruptAfter(operations, () -> script.cluster.members().forEach(SimulatedMember::crash));
            for (Group group = script.group("a"); script.member("a").isRunning(); script.runFor(ofMillis(1))) {
                script.checked.submit(script.member("a"), group, 2000);
            }
            script.cluster.startAll();
            assertThat(script.read("c"))
                    .isGreaterThanOrEqualTo(script.checked.history(Script.GROUP).completedPosition());
        }
        assertThat(script.member("b").disk().lossyPowerCuts()).isPositive();
        assertThat(script.cluster.events()).doesNotContainKey("repair.readmitted");
    }

    @OnEveryProtocol
    void aFailedSyncStopsTheMemberAndARestartRecoversFromWhatWasSaved(Protocol protocol) {
        Script script = new Script(protocol);
        script.runFor(ofSeconds(1));
        script.member("c").kill();
        script.member("b").disk().failNextSync();
        CompletableFuture<Result> write = script.submit("a");
        script.runFor(ofSeconds(2));
        assertThat(script.member("b").stopCause().orElseThrow()).hasMessageContaining("input/output error");
        assertThat(script.checked.history(Script.GROUP).lastPosition()).isEqualTo(1);

        script.member("b").start();
        long position = script.await(write).position();
        script.member("a").crash();
        script.member("b").restart();
        script.member("c").start();
        assertThat(script.read("c")).isEqualTo(position);
    }

    @OnEveryProtocol
    void damageAnywhereInTheLogIsMendedUnaided(Protocol protocol) {
        Set<String> repairs = new TreeSet<>();
        for (int offset = 520; offset < 4000; offset += 131) {
            Script script = new Script(protocol);
            long last = script.write("a", 30);
            Disk disk = script.member("c").stop().disk();
            disk.flip(
                    disk.files().stream()
                            .filter(file -> file.startsWith("log-0"))
                            .findFirst()
                            .orElseThrow(),
                    offset);
            script.member("c").start();
            script.settle("c");
            script.member("a").crash();
            assertThat(script.write("c")).isEqualTo(last + 1);
            repairs.addAll(script.member("c").meters().events().keySet());
        }
        assertThat(repairs).contains("repair.entry", "repair.readmitted");
    }

    @OnEveryProtocol
    void aLossThatWasMendedCostsNoVoteInAGroupCreatedLater(Protocol protocol) {
        Script script = new Script(protocol);
        script.write("a", 30);
        Disk disk = script.member("c").stop().disk();
        int inTheFirstRecordsHeader = 520;
        disk.flip(
                disk.files().stream()
                        .filter(file -> file.startsWith("log-0"))
                        .findFirst()
                        .orElseThrow(),
                inTheFirstRecordsHeader);
        script.member("c").start();
        script.settle("c");
        assertThat(script.count("c", "repair.readmitted")).isPositive();

        script.member("c").stop();
        script.cluster.createGroup("later", Script.ledger(protocol));
        script.member("b").crash();
        SimulatedMember c = script.member("c").start();

        assertThat(script.await(script.checked.submit(c, c.group("later"), 16)).position())
                .isEqualTo(1);
    }

    @OnEveryProtocol
    void aDamagedSnapshotIsFetchedAgain(Protocol protocol) {
        Script script = new Script(protocol, Script::shortLog);
        long last = script.write("a", 200);
        script.runFor(ofSeconds(2));
        script.member("c").stop();
        script.damage("c", "snapshot-1-");
        script.member("c").start();
        assertThat(script.read("c")).isEqualTo(last);
        assertThat(script.count("c", "repair.snapshot")).isPositive();
    }

    @OnEveryProtocol
    void withNoGoodCopyAMemberServesNothingAndNamesTheFile(Protocol protocol) {
        Script script = new Script(protocol, builder -> Script.shortLog(builder.members(1)));
        script.write("a", 200);
        script.runFor(ofSeconds(2));
        script.member("a").stop();
        String file = script.damage("a", "snapshot-1-");
        script.member("a").start();
        assertThat(script.rejection(script.query("a", Consistency.STALE)))
                .isEqualTo(RejectedException.Reason.TIMED_OUT);
        assertThat(script.status("a").state()).isEqualTo(GroupStatus.State.REPAIRING);
        assertThat(script.status("a").detail()).contains(file);
    }

    @OnEveryProtocol
    void aMemberThatReturnsEmptyIsReplacedUnaided(Protocol protocol) {
        Script script = new Script(protocol);
        Load load = script.load(ofMillis(20), "a");
        script.member("c").wipe().start();
        script.settle("c");
        load.finish();
        script.member("a").crash();
        assertThat(script.write("c")).isEqualTo(script.read("b"));
    }

    /** With the emptied member's old vote, it and the one that missed the write would be a majority without it. */
    @OnEveryProtocol
    void anEmptiedMemberHasNoVoteUntilTheOtherHolderOfAWriteReturns(Protocol protocol) {
        Script script = new Script(protocol);
        script.member("c").kill();
        long written = script.write("a");
        script.member("a").crash();
        script.member("b").wipe().start();
        script.member("c").start();
        script.runFor(ofSeconds(10));
        assertThat(script.rejection(script.query("c", Consistency.LINEARIZABLE)))
                .isEqualTo(RejectedException.Reason.TIMED_OUT);

        script.member("a").start();
        assertThat(script.read("c")).isEqualTo(written);
        script.settle("b");
        assertThat(script.read("b")).isEqualTo(written);
    }

    @ParameterizedTest
    @EnumSource(to = "MENCIUS") // the later ones need the second level
    void aReplicaWhoseHistoryDiffersHaltsAndSaysWhere(Protocol protocol) {
        SimulatedCluster cluster =
                Script.builder().stateMachine("tally", Tally::new).build();
        // At the first level nobody remembers how far the others got, which would expose the liars before they vote.
        cluster.members().forEach(member -> member.newestLevel(1));
        cluster.startAll().createGroup("t", GroupOptions.of("tally").withProtocol(protocol));
        cluster.await(cluster.member("c").group("t").submit(Tally.ONE));
        cluster.runFor(ofSeconds(1));
        // Two lying disks forget a command that the third member keeps, and their members decide others in its place.
        for (String liar : List.of("a", "b")) cluster.member(liar).disk().lieAboutSyncingAfter(Duration.ZERO);
        cluster.await(cluster.member("c").group("t").submit(Tally.ONE));
        cluster.isolate("c");
        for (String liar : List.of("a", "b")) cluster.member(liar).restart();
        for (int i = 0; i < 5; i++) cluster.await(cluster.member("a").group("t").submit(Tally.ONE));

        cluster.heal().runFor(ofSeconds(10));
        GroupStatus status = cluster.await(cluster.member("c").group("t").status());
        assertThat(status.state()).isEqualTo(GroupStatus.State.HALTED);
        assertThat(status.detail()).containsPattern("differs from that of . somewhere after position 1 and up to");
        assertThat(Tally.valueOf(cluster.await(cluster.member("a").group("t").submit(Tally.ONE))))
                .isEqualTo(7);
    }

    /** Nobody could free space on a volume that holds nothing else. */
    @OnEveryProtocol
    void aLogThatOutgrowsItsVolumeLeavesRoomToTrimItself(Protocol protocol) {
        int volume = 1 << 20;
        Script script = new Script(
                protocol,
                builder -> builder.allowTinyLimits()
                        .memoryBudget(volume / 8)
                        .catchUp(100 << 20, volume / 64)
                        .eachComputer(computer -> computer.disk().capacity(volume)));

        for (int sent = 0; sent < 5 * volume; sent += 4000) {
            script.await(script.checked.submit(script.member("a"), script.group("a"), 4000));
        }

        script.cluster.members().forEach(SimulatedMember::restart);
        assertThat(script.write("b")).isEqualTo(script.read("c"));
    }

    @Test
    void undecidedVotesThatOutweighTheRetentionDoNotKeepTheDiskBusy() {
        Script script = new Script(
                Protocol.QUEPAXA, builder -> builder.segmentBytes(4096).retention(1000, ofHours(1), 8 << 10));
        script.cluster.isolate("a");
        int voteBytes = 40_000;
        CompletableFuture<Result> call = script.checked.submit(script.member("a"), script.group("a"), voteBytes);
        script.runFor(ofSeconds(1));

        long before = script.count("a", "log.trimmed");
        script.runFor(ofSeconds(2));

        assertThat(script.count("a", "log.trimmed") - before).isBetween(1L, 50L);
        script.cluster.heal();
        assertThat(script.await(call).position()).isEqualTo(2);
    }
}
