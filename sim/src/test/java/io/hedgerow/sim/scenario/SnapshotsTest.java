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
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Snapshots, retention and catch-up. */
class SnapshotsTest {
    @OnEveryProtocol
    void commandsGoOnWhileASnapshotIsWritten(Protocol protocol) {
        Script script = new Script(protocol, builder -> builder.stateMachine("tally", Tally::new));
        script.cluster.createGroup("t", GroupOptions.of("tally").withProtocol(protocol));
        Group group = script.member("a").group("t");
        script.await(group.submit(Tally.ONE));
        script.member("a").stateMachine("t", Tally.class).onSnapshotWrite = () -> script.cluster.spend(ofSeconds(5));

        CompletableFuture<Long> snapshot = group.snapshot();
        script.runFor(ofMillis(100));
        for (int i = 0; i < 10; i++) script.await(group.submit(Tally.ONE));
        assertThat(snapshot).isNotDone();
        assertThat(script.await(snapshot)).isEqualTo(1);
        assertThat(Tally.valueOf(
                        script.await(script.member("a").restart().group("t").query(Tally.ONE))))
                .isEqualTo(11);
    }

    @OnEveryProtocol
    void theLogIsTrimmedByCountAgeOrSizeAndNeverPastTheSnapshot(Protocol protocol) {
        List<Consumer<ClusterBuilder>> limits = List.of(
                builder -> builder.retention(50, ofHours(1), 1 << 30),
                builder -> builder.retention(1_000_000, ofSeconds(2), 1 << 30),
                builder -> builder.retention(1_000_000, ofHours(1), 20 << 10));
        for (Consumer<ClusterBuilder> limit : limits) {
            Script script = new Script(protocol, limit.andThen(builder -> builder.segmentBytes(4096)));
            long last = script.write("a", 300);
            script.runFor(ofSeconds(15));
            GroupStatus status = script.status("a");
            assertThat(status.firstKeptPosition()).isBetween(100L, status.snapshotPosition() + 1);
            assertThat(script.rejection(script.group("a").readLog(1, 10))).isEqualTo(Reason.NOT_FOUND);
            assertThat(script.await(script.checked.readLog(
                            script.member("a"), script.group("a"), status.firstKeptPosition(), 1000)))
                    .hasSize((int) (last - status.firstKeptPosition() + 1));
        }
    }

    @OnEveryProtocol
    void aMemberThatMissedLittleCatchesUpFromTheLog(Protocol protocol) {
        Script script = new Script(protocol);
        script.member("c").kill();
        long last = script.write("a", 100);
        script.member("c").start().group(Script.GROUP);
        script.cluster.runUntil(() -> script.applied("c") == last);
        assertThat(script.count("c", "catch_up.snapshot")).isZero();
    }

    @OnEveryProtocol
    void aSnapshotThatOutlastsTheLogResumesAfterABreakAndCatchesUpUnderLoad(Protocol protocol) {
        int snapshotBytes = 200_000;
        Script script = new Script(
                protocol, builder -> Script.shortLog(builder.allowTinyLimits().catchUp(50_000, 5_000)));
        script.checked.snapshotBytes(snapshotBytes);
        script.cluster.members().forEach(SimulatedMember::restart);
        script.member("c").kill();
        script.write("a", 1500);
        script.runFor(ofSeconds(15));

        // Rabia's three rounds for each command would outweigh the snapshot in the bytes counted below.
        Load load = script.load(ofMillis(protocol == Protocol.RABIA ? 160 : 40), "a", "b");
        long receivedBefore = script.member("c").start().computer().bytesReceived();
        script.runFor(ofSeconds(3));
        assertThat(script.status("c").detail()).containsPattern("has \\d{6} of the 20\\d{4} bytes of a snapshot");
        script.cluster.link("a", "c").resetConnections();
        script.cluster.link("b", "c").resetConnections();
        script.cluster.runUntil(() -> script.applied("c") > 0);
        assertThat(script.member("c").computer().bytesReceived() - receivedBefore)
                .isLessThan(snapshotBytes * 3 / 2);

        script.read("c");
        load.finish();
        assertThat(script.count("c", "catch_up.snapshot")).isEqualTo(1);
    }

    @OnEveryProtocol
    void aMachineWhoseDiskIsAheadOfTheLogAnswersUnderItsOwnPositionAndIsNotSnapshottedYet(Protocol protocol) {
        Script script = new Script(protocol);
        script.checked.ledgersKeepDisks();
        // An EPaxos member syncs its own decisions, and would find them again.
        long saved = script.write(protocol == Protocol.EPAXOS ? "b" : "a", 6);
        script.cluster.runUntil(() -> script.applied("a") == saved);
        // The ledger has just saved itself, and the log, which saves decisions lazily, has not.
        script.cluster.isolate("a").member("a").restart();
        assertThat(script.await(script.query("a", Consistency.STALE)).position())
                .isEqualTo(saved);
        assertThat(script.status("a").decidedPosition()).isLessThan(saved);

        CompletableFuture<Long> snapshot = script.group("a").snapshot();
        script.runFor(ofSeconds(1));
        assertThat(snapshot).isNotDone();
        script.cluster.heal();
        assertThat(script.await(snapshot)).isEqualTo(saved);
    }

    @OnEveryProtocol
    void aMachineWithItsOwnDiskIsNotGivenWhatItHas(Protocol protocol) {
        Script script = new Script(protocol);
        script.checked.ledgersKeepDisks();
        long last = script.write("a", 30);
        script.member("a").restart().group(Script.GROUP);
        // The ledger's checker would object to any command that it has saved already.
        assertThat(script.read("a")).isEqualTo(last);
        assertThat(script.member("a").stateMachine(Script.GROUP, Ledger.class).durablePosition(0))
                .isEqualTo(28);
    }

    @Test
    void aMachineWithItsOwnDiskCanTellItsGroupFromADeletedNamesake() {
        Map<String, List<Long>> told = new TreeMap<>();
        SimulatedCluster cluster = Script.builder()
                .stateMachine("tally", (member, group) -> {
                    Tally tally = new Tally();
                    tally.onOpen = told.computeIfAbsent(member.name(), name -> new ArrayList<>())::add;
                    return tally;
                })
                .start();
        cluster.createGroup("t", GroupOptions.of("tally"));
        cluster.runFor(ofSeconds(1)).member("a").restart();
        cluster.runFor(ofSeconds(1)).await(cluster.member("a").node().deleteGroup("t"));
        cluster.runFor(ofSeconds(1)).createGroup("t", GroupOptions.of("tally"));
        cluster.runFor(ofSeconds(1));

        List<Long> onB = told.get("b");
        assertThat(onB).hasSize(2).doesNotHaveDuplicates();
        assertThat(told.get("a")).containsExactly(onB.get(0), onB.get(0), onB.get(1));
    }
}
