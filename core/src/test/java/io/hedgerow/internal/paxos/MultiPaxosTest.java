package io.hedgerow.internal.paxos;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.consensus.QuietProtocolContract;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.paxos.Message.Accept;
import io.hedgerow.internal.paxos.Message.Accepted;
import io.hedgerow.internal.paxos.Message.Chosen;
import io.hedgerow.internal.paxos.Message.Nack;
import io.hedgerow.internal.paxos.Message.Prepare;
import io.hedgerow.internal.paxos.Message.Promise;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** In a warm cluster, member 1 leads. The harness itself fails a script as soon as two members disagree. */
class MultiPaxosTest extends QuietProtocolContract<Message, LatestLeader> {
    @Override
    protected MultiPaxos algorithm() {
        return new MultiPaxos();
    }

    @Override
    protected List<String> rarePaths() {
        return Stream.of(
                        "conflict",
                        "vote_adopted",
                        "hole_filled",
                        "displaced",
                        "prepare_declined",
                        "relayed",
                        "accept_resent",
                        "chosen_value_missing")
                .map(name -> "paxos." + name)
                .toList();
    }

    @Test
    void aPreparedProposerNeedsOneRoundTripAndOneSyncOnEachMember() {
        var cluster = warmCluster(3).linkDelay(ofMillis(5)).syncDelay(ofMillis(1));
        assertThat(millisToServe(cluster, 1)).isEqualTo(10 + 1);
        assertThat(kindsSent(cluster.settle())).isEqualTo(Map.of("Accept", 2L, "Accepted", 2L, "Chosen", 2L));
        assertThat(cluster.members()).allMatch(member -> cluster.syncs(member) == 1);
    }

    @Test
    void afterAConflictItNeedsTwoRoundTripsAndThenOneAgain() {
        var cluster = warmCluster(3);
        // A rival gets a promise from the leader, and is never heard of again.
        tell(cluster, 3, 1, new Prepare(new Ballot(7, 3), 1, true));
        cluster.settle().advance(ofSeconds(1)).resetCounts();
        cluster.linkDelay(ofMillis(5)).syncDelay(ofMillis(1));

        assertThat(millisToServe(cluster, 1))
                .as("two round trips and three syncs")
                .isEqualTo(2 * 10 + 3);
        assertThat(kindsSent(cluster.settle()))
                .isEqualTo(Map.of("Prepare", 2L, "Promise", 2L, "Accept", 2L, "Accepted", 2L, "Chosen", 2L));
        assertThat(cluster.members()).allMatch(member -> cluster.syncs(member) == 2);
        assertThat(millisToServe(cluster, 1)).isEqualTo(10 + 1);
    }

    @Test
    void slotsArePipelinedChosenInAnyOrderAndAppliedInOrder() {
        var cluster = warmCluster(3).propose(1, "x");
        var first = cluster.take(envelope -> envelope.is(Accept.class));
        cluster.propose(1, "y").settle();
        assertThat(cluster.messages(envelope -> envelope.is(Accepted.class))).isEqualTo(2);
        assertThat(applied(cluster, 1)).isEmpty();
        assertThat(applied(cluster.deliver(first).settle(), 1)).containsExactly("x", "y");
    }

    @Test
    void proposalsStopAtTheEndOfTheWindow() {
        var cluster = warmCluster(3).lose(envelope -> true);
        for (int i = 0; i < Leader.WINDOW_SLOTS + 10; i++) cluster.propose(1, "x");
        assertThat(cluster.host(1).slots()).hasSize(Leader.WINDOW_SLOTS);
        cluster.release().runUntil(() -> cluster.host(1).isServed(), ofSeconds(3));
    }

    @Test
    void noPromiseOrVoteIsSentOrCountedBeforeItIsDurable() {
        var cluster = warmCluster(3).stallDisk(1).stallDisk(3).propose(1, "x").settle();
        assertThat(applied(cluster, 1)).isEmpty();
        takeOver(cluster, 2).settle();
        assertThat(cluster.messages(envelope -> envelope.is(Promise.class))).isZero();
        assertAllEndWith(cluster, "x");
    }

    @Test
    void aRestartedProposerDoesNotReuseItsBallotOnReplayedPromises() {
        var cluster = new CoreCluster<>(algorithm(), 3).start().hold(envelope -> envelope.is(Promise.class));
        var promises = cluster.propose(1, "x").settle().inFlight();
        cluster.deliver(envelope -> true).sync(1).deliver(1, 1);
        assertThat(cluster.messages(envelope -> envelope.is(Accept.class))).isEqualTo(2);

        cluster.drop(envelope -> true).crash(1).restart(1).release().lose(envelope -> true);
        cluster.propose(1, "y").deliver(promises).settle();
        assertOneValuePerBallotAndSlot(cluster);
        assertAllEndWith(cluster, "y");
    }

    @Test
    void aRepeatedOrStaleVoteIsNotCounted() {
        var cluster = warmCluster(5).lose(envelope -> envelope.to() > 2).hold(envelope -> envelope.between(2, 1));
        long slot = cluster.propose(1, "x").settle().host(1).slots().lastKey();
        cluster.repeat(envelope -> true).repeat(envelope -> true);
        tell(cluster, 3, 1, new Accepted(Ballot.ZERO, slot));
        assertThat(applied(cluster, 1)).isEmpty();
    }

    @Test
    void aSlotKeepsItsValueAfterATimeout() {
        var cluster = warmCluster(3).lose(envelope -> true);
        cluster.propose(1, "x").advance(ofSeconds(3)).propose(1, "y").advance(ofSeconds(3));
        assertOneValuePerBallotAndSlot(cluster);
        assertAllEndWith(cluster, "x", "y");
    }

    @Test
    void aNewLeaderHearsOfEveryVoteAcrossPagesAndFillsTheHoles() {
        var cluster = warmCluster(3).lose(envelope -> envelope.between(1, 3));
        cluster.propose(1, "lost").drop(envelope -> envelope.is(Accept.class));
        cluster.propose(1, large("a")).propose(1, "lost too");
        cluster.drop(envelope -> envelope.is(Accept.class) && envelope.bytes() < 100);
        cluster.propose(1, large("b")).settle().crash(1);

        takeOver(cluster, 3).settle();
        assertThat(cluster.events("paxos.promise_paged")).isPositive();
        assertThat(cluster.events("paxos.hole_filled")).isEqualTo(2);
        assertAllEndWith(cluster, large("a"), large("b"));
    }

    @Test
    void theVoteWithTheHighestBallotIsAdopted() {
        var cluster = warmCluster(3).isolate(1).propose(1, "x").sync(1).crash(1);
        cluster.lose(envelope -> envelope.is(Chosen.class)).automaticCatchUp(false);
        takeOver(cluster.propose(2, "y"), 2).settle();
        assertThat(applied(cluster, 2)).containsExactly("y");

        takeOver(cluster.crash(2).restart(1).connect(1, 3), 3).settle();
        assertAllEndWith(cluster, "y");
    }

    @Test
    void aHoleIsFilledEvenWithNoClientWaiting() {
        var cluster = warmCluster(3).propose(1, "lost").drop(envelope -> true);
        cluster.propose(1, "x").settle().crash(1);
        assertAllEndWith(cluster, "x");
    }

    @Test
    void aVoteUnderAnotherBallotIsNotTakenForTheChosenValue() {
        var cluster = warmCluster(3).automaticCatchUp(false);
        cluster.lose(envelope -> envelope.from() == 1 || (envelope.to() == 1 && !envelope.is(Chosen.class)));
        takeOver(cluster.propose(1, "x").propose(2, "y"), 2).settle();
        assertThat(applied(cluster, 1)).isEmpty();
        assertAllEndWith(cluster, "y", "x");
    }

    @Test
    void aProposerThatLearnsAForeignValueAnnouncesNothingUnderItsBallot() {
        var cluster = warmCluster(5).automaticCatchUp(false);
        long slot = cluster.host(1).prefix() + 1;
        cluster.propose(1, "x").deliver(1, 2).drop(envelope -> true);
        cluster.propose(1, "y").deliver(1, 3).drop(envelope -> true);
        cluster.lose(envelope -> (envelope.from() <= 2) != (envelope.to() <= 2));
        takeOver(cluster, 3).settle();

        cluster.catchUp(1, 3, slot).deliver(1, 2);
        assertThat(applied(cluster, 2)).isEmpty();
        assertAllEndWith(cluster, "y", "x");
    }

    @Test
    void aLaggingProposerFetchesSlotsThatAnAcceptorHasTrimmed() {
        var cluster = warmCluster(3).automaticCatchUp(false).lose(envelope -> envelope.to() == 3);
        long slot = cluster.propose(1, "x").settle().host(1).prefix();
        cluster.compact(2).crash(1).release().resetCounts();
        takeOver(cluster.propose(3, "y"), 3).settle();
        assertThat(accepts(cluster)).isNotEmpty().allMatch(accept -> accept.slot() > slot);
        assertAllEndWith(cluster, "x", "y");
    }

    @Test
    void aLeaderRunsPhaseOneAgainIfTheLongerPrefixItHeardOfIsLost() {
        var cluster = warmCluster(3).automaticCatchUp(false);
        cluster.lose(envelope -> envelope.to() == 3 || envelope.is(Chosen.class));
        cluster.propose(1, "x").settle().release().lose(envelope -> envelope.between(2, 3));
        takeOver(cluster, 3).settle().crash(1);
        assertAllEndWith(cluster, "x");
    }

    @Test
    void aPromiseOutlivesAnOlderDecisionASnapshotAndARestart() {
        var cluster = warmCluster(3).automaticCatchUp(false).lose(envelope -> envelope.to() == 3);
        long slot = cluster.propose(1, "x").settle().compact(1).host(1).prefix() + 1;
        tell(cluster, 2, 3, new Accept(new Ballot(3, 2), slot, Value.EMPTY, 0));
        tell(cluster, 2, 3, new Prepare(new Ballot(5, 2), slot, true));
        cluster.sync(3).catchUp(3, 1).crash(3).restart(3).resetCounts();

        tell(cluster, 1, 3, new Accept(new Ballot(4, 1), slot, Value.EMPTY, 0));
        assertThat(kindsSent(cluster.sync(3))).containsKey("Nack").doesNotContainKey("Accepted");
        assertThat(Ballot.of(cluster.host(3).slots().get(slot))).isEqualTo(new Ballot(3, 2));
    }

    @Test
    void aLateNackEndsTheBallotSoThatItsSenderVotesAgain() {
        var cluster = warmCluster(3).hold(envelope -> envelope.is(Nack.class));
        tell(cluster, 2, 3, new Prepare(new Ballot(5, 2), 1, true));
        cluster.propose(1, "x").settle().release().settle().resetCounts();
        cluster.propose(1, "y").advance(ofMillis(100));
        assertThat(cluster.messages(envelope -> envelope.is(Accepted.class) && envelope.from() == 3))
                .isPositive();
    }

    @Test
    void identicalBytesFromTwoMembersAreTwoBatches() {
        var cluster = warmCluster(3).lose(envelope -> envelope.from() == 1 || envelope.to() == 1);
        takeOver(cluster.propose(1, "add one").propose(2, "add one"), 2).settle();
        assertAllEndWith(cluster, "add one", "add one");
    }

    @Test
    void rivalsThatCannotSeeEachOtherBackOffUntilBothAreServed() {
        var cluster = warmCluster(3).linkDelay(ofMillis(5)).prefer(2);
        cluster.disconnect(1, 3).advance(ofSeconds(2));
        cluster.propose(3, "x").advance(ofMillis(25)).propose(1, "y");
        cluster.runUntil(() -> cluster.host(1).isServed() && cluster.host(3).isServed(), ofSeconds(1));
        assertThat(cluster.events("paxos.prepare")).isLessThan(6);
    }

    @Test
    void aMemberThatCannotSeeAWorkingLeaderDoesNotUnseatIt() {
        var cluster = warmCluster(3).linkDelay(ofMillis(1)).disconnect(1, 3);
        for (int tick = 0; tick < 100; tick++)
            cluster.propose(1, "x").propose(3, "y").advance(ofMillis(50));
        assertThat(cluster.events("paxos.elected")).isEqualTo(1);
        assertThat(cluster.host(3).isServed()).isTrue();
    }

    @Test
    void theLeadReturnsToThePreferredMemberUnderLoad() {
        var cluster = takeOver(warmCluster(3), 2).settle();
        assertThat(cluster.leader(1)).isEqualTo(2);
        for (int tick = 0; tick < 30; tick++) cluster.propose(2, "x").advance(ofMillis(100));
        assertThat(cluster.members()).allMatch(member -> cluster.leader(member) == 1);
    }

    @Test
    void aPreferredMemberThatReachesNoMajorityLeavesTheLeaderAlone() {
        var cluster = takeOver(warmCluster(5), 2).settle();
        for (long other = 3; other <= 5; other++) cluster.disconnect(1, other);
        for (int tick = 0; tick < 50; tick++) {
            cluster.propose(2, "x").advance(ofMillis(100));
            assertThat(cluster.host(2).isServed()).isTrue();
        }
        assertThat(cluster.events("paxos.claim")).isPositive();
    }

    @Test
    void aMemberThatIsFarBehindLetsAnotherLead() {
        var cluster = warmCluster(3).automaticCatchUp(false).crash(3);
        for (int i = 0; i <= Leader.WINDOW_SLOTS; i++)
            cluster.propose(1, "warm").settle();
        cluster.crash(1).restart(3).propose(3, "x").advance(ofMillis(200));
        assertThat(cluster.leader(2)).isEqualTo(2);
        assertThat(applied(cluster, 2)).containsExactly("x");
    }

    private static CoreCluster<Message, LatestLeader> takeOver(
            CoreCluster<Message, LatestLeader> cluster, long member) {
        return cluster.on(member, core -> core.transferLeadership(member));
    }

    private static void tell(CoreCluster<Message, LatestLeader> cluster, long from, long to, Message message) {
        cluster.deliver(List.of(new Envelope<>(from, to, message, 0)));
    }

    private static long millisToServe(CoreCluster<Message, LatestLeader> cluster, long member) {
        long start = cluster.now();
        cluster.propose(member, "x").runUntil(() -> cluster.host(member).isServed(), ofSeconds(1));
        return Duration.ofNanos(cluster.now() - start).toMillis();
    }

    private static Map<String, Long> kindsSent(CoreCluster<Message, LatestLeader> cluster) {
        return cluster.sent().stream()
                .collect(Collectors.groupingBy(
                        sent -> sent.message().getClass().getSimpleName(), Collectors.counting()));
    }

    private static List<Accept> accepts(CoreCluster<Message, LatestLeader> cluster) {
        return cluster.sent().stream()
                .filter(sent -> sent.is(Accept.class))
                .map(sent -> (Accept) sent.message())
                .toList();
    }

    private static void assertOneValuePerBallotAndSlot(CoreCluster<Message, LatestLeader> cluster) {
        Map<List<Object>, Value> proposed = new HashMap<>();
        for (Accept accept : accepts(cluster)) {
            Value first = proposed.computeIfAbsent(List.of(accept.ballot(), accept.slot()), key -> accept.value());
            assertThat(accept.value()).isEqualTo(first);
        }
    }
}
