package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CommutingHistory;
import io.hedgerow.sim.internal.check.Registers;
import io.hedgerow.sim.internal.check.Violation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Three members, 10 ms apart. In {@link #race}, b's slot follows a's, and a hears nothing for a while: so b knows its own
 * command chosen, and of a's only that it was suggested.
 */
class OutOfOrderCommitTest {
    private static final GroupOptions IN_ORDER = GroupOptions.of(Registers.NAME).withProtocol(Protocol.MENCIUS);
    private static final Duration ONE_WAY = ofMillis(10);

    private final List<Violation> violations = new ArrayList<>();
    private final CommutingHistory history = new CommutingHistory(violations::add);
    private final SimulatedCluster cluster = SimulatedCluster.withSeed(1)
            .stateMachine(Registers.NAME, (member, group) -> history.newMachine(member))
            .eachLink(link -> link.delay(ONE_WAY).jitter(Duration.ZERO))
            .start();
    private final SimulatedMember a = cluster.member("a");
    private final SimulatedMember b = cluster.member("b");
    private final SimulatedMember c = cluster.member("c");

    @AfterEach
    void everyPromiseWasKept() {
        assertThat(violations).isEmpty();
    }

    @Test
    void aCommandPassesAnOpenSlotThatItCommutesWithAndHasNoPosition() {
        create(IN_ORDER.withOutOfOrderCommit());
        CompletableFuture<Result> passing = race(() -> submit(a, 1), 2);
        assertThat(passing).isCompletedWithValueMatching(result -> result.position() == 0);
        assertAllHold(3);
    }

    @Test
    void itWaitsInAGroupThatDidNotOptIn() {
        create(IN_ORDER);
        assertWaitsItsTurn(race(() -> submit(a, 1), 2));
    }

    @Test
    void itWaitsBehindTheSameKey() {
        create(IN_ORDER.withOutOfOrderCommit());
        assertWaitsItsTurn(race(() -> submit(a, 1), 1));
    }

    @Test
    void itWaitsBehindACommandThatConflictsWithAll() {
        create(IN_ORDER.withOutOfOrderCommit());
        assertWaitsItsTurn(race(() -> submit(a, Registers.ALL_REGISTERS), Registers.NO_REGISTER));
    }

    @Test
    void itWaitsBehindASlotAboutWhichNothingIsKnown() {
        create(IN_ORDER.withOutOfOrderCommit());
        cluster.link("a", "b").block();
        assertThat(race(() -> submit(a, 1), 2)).isNotDone();
        assertAllHold(3);
    }

    @Test
    void itWaitsBehindASeal() {
        create(IN_ORDER.withOutOfOrderCommit());
        Group onA = a.group("g");
        CompletableFuture<Result> passing = race(() -> onA.switchProtocol(Protocol.MULTI_PAXOS), 2);
        assertThat(passing).isNotDone();
        assertAllHold(2);
    }

    @Test
    void itWaitsBehindAnEarlierCommandOfItsOwnOrigin() {
        create(IN_ORDER.withOutOfOrderCommit());
        CompletableFuture<Result> conflicting = race(() -> submit(a, 1), 1);
        CompletableFuture<Result> commuting = submit(b, 2);
        cluster.runFor(ofMillis(100));
        assertThat(List.of(conflicting, commuting)).noneMatch(CompletableFuture::isDone);
        assertAllHold(4);
    }

    @Test
    void queriesAndSnapshotsWaitForTheGapToClose() {
        create(IN_ORDER.withOutOfOrderCommit());
        assertThat(race(() -> submit(a, 1), 2)).isDone();
        CompletableFuture<Result> stale = history.query(b, b.group("g"), Consistency.STALE);
        CompletableFuture<Long> snapshot = b.group("g").snapshot();
        cluster.runFor(ofMillis(100));
        assertThat(stale).isNotDone();
        assertThat(snapshot).isNotDone();

        cluster.heal();
        assertThat(cluster.await(stale).position()).isEqualTo(3);
        assertThat(cluster.await(snapshot)).isEqualTo(3);
        b.restart();
        assertAllHold(3);
    }

    @Test
    void anEarlyAnswerOutlivesTheMemberThatGaveItAndTheSlotThatItPassed() {
        create(IN_ORDER.withOutOfOrderCommit());
        assertThat(race(() -> submit(a, 1), 2)).isDone();
        a.crash();
        b.restart();
        cluster.heal().runFor(ofSeconds(3));
        assertThat(cluster.await(history.query(c, c.group("g"), Consistency.LINEARIZABLE))
                        .position())
                .isBetween(2L, 3L);
    }

    @Test
    void leaseReadsAreRefused() {
        assertThatThrownBy(() -> IN_ORDER.withOutOfOrderCommit().withLeaseReads(ofSeconds(1)))
                .hasMessageContaining("both lease reads and out-of-order commit");
    }

    /** Leaves c with the last used slot, so that a's comes next. */
    private void create(GroupOptions options) {
        cluster.createGroup("g", options);
        cluster.runFor(ofMillis(500));
        cluster.await(submit(c, Registers.ALL_REGISTERS));
        cluster.runFor(ofMillis(500));
    }

    private CompletableFuture<Result> submit(SimulatedMember member, int target) {
        return history.submit(member, member.group("g"), target);
    }

    /** Returns the fate of b's command after 100 ms. */
    private CompletableFuture<Result> race(Runnable callOnA, int targetOnB) {
        cluster.link("b", "a").delay(ofMillis(200));
        cluster.link("c", "a").delay(ofMillis(200));
        callOnA.run();
        CompletableFuture<Result> passing = submit(b, targetOnB);
        cluster.runFor(ofMillis(100));
        return passing;
    }

    private void assertWaitsItsTurn(CompletableFuture<Result> passing) {
        assertThat(passing).isNotDone();
        assertAllHold(3);
        assertThat(cluster.await(passing).position()).isEqualTo(3);
    }

    private void assertAllHold(long commands) {
        cluster.heal().runFor(ofSeconds(3));
        for (SimulatedMember member : cluster.members()) {
            Result state = cluster.await(history.query(member, member.group("g"), Consistency.LINEARIZABLE));
            assertThat(state.position()).isEqualTo(commands);
        }
    }
}
