package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CommutingHistory;
import io.hedgerow.sim.internal.check.Registers;
import io.hedgerow.sim.internal.check.Violation;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An EPaxos group that commits out of order, on three members 10 ms apart. Its steward is c. */
class ReadyBatchesTest {
    private static final Duration ONE_ROUND_TRIP_AND_SYNCS = ofMillis(25);

    private final List<Violation> violations = new ArrayList<>();
    private final CommutingHistory history = new CommutingHistory(violations::add);
    private final SimulatedCluster cluster = SimulatedCluster.withSeed(1)
            .stateMachine(Registers.NAME, (member, group) -> history.newMachine(member))
            .eachLink(link -> link.delay(ofMillis(10)).jitter(Duration.ZERO))
            .start();
    private final SimulatedMember a = cluster.member("a");
    private final SimulatedMember b = cluster.member("b");
    private final SimulatedMember c = cluster.member("c");

    ReadyBatchesTest() {
        cluster.createGroup(
                "g",
                GroupOptions.of(Registers.NAME).withProtocol(Protocol.EPAXOS).withOutOfOrderCommit());
        cluster.await(c.group("g").transferLeadership("c"));
        for (SimulatedMember member : cluster.members()) cluster.await(submit(member, Registers.ALL_REGISTERS));
        cluster.runFor(ofSeconds(1));
    }

    @AfterEach
    void everyPromiseWasKept() {
        assertThat(violations).isEmpty();
    }

    @Test
    void everyMemberIsAnsweredInOneRoundTripIfNothingConflicts() {
        for (int round = 0; round < 20; round++) {
            List<CompletableFuture<Result>> calls = List.of(submit(a, 1), submit(b, 2), submit(c, 3));
            cluster.runFor(ONE_ROUND_TRIP_AND_SYNCS);
            assertThat(calls).allMatch(call -> call.isDone() && call.join().position() == 0);
        }
        assertAllHold(60);
    }

    @Test
    void batchesThatWaitForACutLeaveRoomForMore() {
        silenceSteward();
        for (int command = 0; command < 18; command++) {
            CompletableFuture<Result> call = submit(a, 1);
            assertThat(cluster.tryRunUntil(call::isDone, ONE_ROUND_TRIP_AND_SYNCS))
                    .isTrue();
        }
        assertThat(cluster.await(a.group("g").status()).decidedPosition()).isEqualTo(3);
        assertAllHold(18);
    }

    /** The history fails the run if b's command sees otherwise early than it does in its turn elsewhere. */
    @Test
    void aBatchIsAppliedAfterTheReadyOnesThatItConflictsWith() {
        silenceSteward();
        cluster.await(submit(a, 1));
        assertThat(cluster.await(submit(b, 1)).position()).isZero();
        assertAllHold(2);
    }

    /**
     * A poll of a majority would have the query wait for a's first command. By the time that is logged, so is c's,
     * while c has still not heard of a's second.
     */
    @Test
    void aQueryDoesNotSeeACommandWithoutOneThatWasAnsweredBeforeItBegan() {
        cluster.link("a", "c").block();
        submit(a, 1);
        cluster.runFor(ofMillis(15));
        CompletableFuture<Result> query = history.query(c, c.group("g"), Consistency.LINEARIZABLE);
        cluster.runFor(ofMillis(15));
        cluster.await(submit(a, 2));
        submit(c, 3);
        cluster.runFor(ofMillis(100));
        a.crash();
        cluster.heal();

        assertThat(cluster.await(query).position()).isEqualTo(3 + 1);
        a.start();
        assertAllHold(3);
    }

    @Test
    void staleQueriesSnapshotsAndBackupsWaitForTheCut() throws IOException {
        silenceSteward();
        assertThat(cluster.await(submit(a, 1)).position()).isZero();
        CompletableFuture<Result> stale = history.query(a, a.group("g"), Consistency.STALE);
        CompletableFuture<Long> snapshot = a.group("g").snapshot();
        cluster.runFor(ofMillis(100));
        assertThat(List.of(stale, snapshot)).noneMatch(CompletableFuture::isDone);
        assertThat(cluster.await(stale).position()).isEqualTo(3 + 1);
        assertThat(cluster.await(snapshot)).isEqualTo(3 + 1);

        cluster.await(submit(a, 1));
        assertThat(a.node().backup(OutputStream.nullOutputStream(), Consistency.STALE))
                .containsKey("g");
        assertAllHold(2);
    }

    @Test
    void anEarlyAnswerOutlivesAPowerCutOnEveryMember() {
        silenceSteward();
        assertThat(cluster.await(submit(a, 1)).position()).isZero();
        cluster.members().forEach(SimulatedMember::crash);
        b.start();
        c.start();
        cluster.heal().runFor(ofSeconds(3));
        assertThat(read(c)).isEqualTo(3 + 1);
    }

    @Test
    void earlyAnswersSurviveASwitchThereAndBack() {
        int commands = 0;
        for (Protocol next : List.of(Protocol.MENCIUS, Protocol.EPAXOS, Protocol.RAFT, Protocol.EPAXOS)) {
            List<CompletableFuture<?>> calls = new ArrayList<>();
            for (int millis = 0; millis < 200; millis += 5) {
                if (millis == 50) calls.add(b.group("g").switchProtocol(next));
                calls.addAll(List.of(submit(a, 1), submit(b, 2), submit(c, millis % 4)));
                commands += 3;
                cluster.runFor(ofMillis(5));
            }
            calls.forEach(cluster::await);
        }
        assertAllHold(commands);
    }

    /** Until the others tire of waiting for it, or find it unreachable, nothing is cut. */
    private void silenceSteward() {
        cluster.link("c", "a").block();
        cluster.link("c", "b").block();
    }

    private CompletableFuture<Result> submit(SimulatedMember member, int target) {
        return history.submit(member, member.group("g"), target);
    }

    private long read(SimulatedMember member) {
        return cluster.await(history.query(member, member.group("g"), Consistency.LINEARIZABLE))
                .position();
    }

    /** The count leaves out the three commands with which every test begins. */
    private void assertAllHold(long commands) {
        cluster.heal().runFor(ofSeconds(3));
        for (SimulatedMember member : cluster.members())
            assertThat(read(member)).isEqualTo(3 + commands);
    }
}
