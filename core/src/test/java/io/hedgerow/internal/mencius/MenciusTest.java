package io.hedgerow.internal.mencius;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.consensus.QuietProtocolContract;
import io.hedgerow.internal.mencius.Message.Accept;
import io.hedgerow.internal.mencius.Message.Accepted;
import io.hedgerow.internal.mencius.Message.Chosen;
import io.hedgerow.internal.mencius.Message.Nack;
import io.hedgerow.internal.mencius.Message.Prepare;
import io.hedgerow.internal.mencius.Message.Promise;
import io.hedgerow.internal.mencius.Message.Skip;
import io.hedgerow.internal.mencius.Message.Suggest;
import io.hedgerow.internal.mencius.Message.Voted;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * In a warm cluster of three, the next slots of members 1, 2 and 3 are 4, 5 and 6. The harness itself fails a script as
 * soon as two members disagree.
 */
class MenciusTest extends QuietProtocolContract<Message, SlotOwners> {
    @Override
    protected Mencius algorithm() {
        return new Mencius();
    }

    @Override
    protected List<String> rarePaths() {
        return Stream.of(
                        "revoked",
                        "revoked_own",
                        "revoker_outbid",
                        "command_adopted",
                        "suggestion_refused",
                        "suggested_again",
                        "left_revoked_block",
                        "forwarded",
                        "chosen_value_missing")
                .map(name -> "mencius." + name)
                .toList();
    }

    @Test
    void aSuggestionTakesOneRoundTripAndOneSyncAndTheSkipsRideOnTheVotes() {
        var cluster = warmCluster(3).linkDelay(ofMillis(5)).syncDelay(ofMillis(1));
        long start = cluster.now();
        cluster.propose(3, "x").runUntil(() -> cluster.host(3).isServed(), ofSeconds(1));
        assertThat(cluster.now() - start).isEqualTo(ofMillis(10 + 1).toNanos());
        assertThat(cluster.messages(envelope -> envelope.is(Suggest.class))).isEqualTo(2);
        assertThat(cluster.messages(envelope -> envelope.to() == 3)).isEqualTo(2);
        assertThat(cluster.members()).allMatch(member -> cluster.syncs(member) == 1);
    }

    @Test
    void aSkipIsLearnedFromOneMessageWithNoQuorumAndNoSync() {
        var cluster = warmCluster(5).hold(envelope -> true);
        cluster.members().forEach(cluster::stallDisk);
        long skipped = cluster.host(3).prefix() + 1;
        cluster.propose(2, "x").deliver(2, 1).deliver(2, 3).fireTimer(1);
        assertThat(cluster.host(3).prefix()).isEqualTo(skipped - 1);

        cluster.deliver(envelope -> envelope.between(1, 3) && envelope.is(Skip.class));
        assertThat(cluster.host(3).prefix()).isEqualTo(skipped);
        assertThat(cluster.members()).allMatch(member -> cluster.syncs(member) == 0);
        assertThat(cluster.messages(envelope -> envelope.between(3, 1))).isZero();
    }

    @Test
    void underEvenLoadAllMembersSendAnEvenShareAndNoSkipsOfTheirOwn() {
        var cluster = warmCluster(5).linkDelay(ofMillis(2)).syncDelay(ofMillis(1));
        for (int round = 0; round < 100; round++) {
            for (long member : cluster.members()) cluster.propose(member, "x".repeat(1000));
            cluster.advance(ofMillis(1));
        }
        long mean = cluster.settle().bytes(envelope -> true) / 5;
        for (long member : cluster.members()) {
            assertThat(cluster.bytes(envelope -> envelope.from() == member))
                    .isBetween(mean * 99 / 100, mean * 101 / 100);
        }
        assertThat(cluster.messages(envelope -> envelope.is(Skip.class))).isZero();
    }

    @Test
    void deferredSkipsReachBystandersInBoundedTimeThatLaterSkipsDoNotExtend() {
        var cluster = warmCluster(3).automaticCatchUp(false).propose(3, "x").settle();
        assertThat(applied(cluster, 1)).isEmpty();
        Duration half = Duration.ofNanos(Owner.MIN_SKIP_DELAY_NANOS / 2);
        cluster.advance(half).propose(3, "y").advance(half);
        assertThat(applied(cluster, 1)).containsExactly("x", "y");
    }

    @Test
    void deferredSkipsLeaveAtOnceWhenTooManyAreOwed() {
        var cluster = warmCluster(3).automaticCatchUp(false);
        for (int i = 0; i < Owner.MAX_OWED_SKIPS; i++) cluster.propose(3, "x").settle();
        assertThat(applied(cluster, 1)).isEmpty();
        assertThat(applied(cluster.propose(3, "x").settle(), 1)).hasSize(Owner.MAX_OWED_SKIPS + 1);
    }

    @Test
    void aRefusedSuggestionIsNotTakenForASkip() {
        var cluster = warmCluster(3).automaticCatchUp(false);
        tell(cluster, 2, 2, new Prepare(new Ballot(1, 2), new Range(6, 9)));
        cluster.lose(envelope -> envelope.is(Nack.class) || (envelope.between(3, 2) && envelope.is(Chosen.class)));
        cluster.propose(3, "v").settle().propose(2, "w").advance(ofMillis(10));
        assertThat(cluster.host(2).prefix()).isEqualTo(5);
        assertAllEndWith(cluster, "v", "w");
    }

    @Test
    void aLostSuggestionIsNotTakenForASkip() {
        var cluster = warmCluster(3).automaticCatchUp(false);
        cluster.propose(3, "v").drop(envelope -> envelope.between(3, 2));
        cluster.propose(3, "w").advance(ofMillis(10));
        assertThat(cluster.host(2).prefix()).isEqualTo(5);
        assertAllEndWith(cluster, "v", "w");
    }

    @Test
    void aRevocationLeftHalfDoneIsFinishedThoughNobodySuspectsTheOwner() {
        var cluster = warmCluster(3).crash(2);
        tell(cluster, 2, 1, new Prepare(new Ballot(1, 2), new Range(6, 9)));
        assertAllEndWith(cluster.propose(3, "v"), "v");
        assertThat(cluster.events("mencius.revoked_own")).isEqualTo(1);
    }

    @Test
    void nothingIsSaidOfOwnSlotsBeforeTheirReservationIsDurable() {
        var cluster = new CoreCluster<>(algorithm(), 3).start().stallDisk(1).stallDisk(2);
        cluster.propose(2, "x").propose(3, "y").advance(ofMillis(100));
        assertThat(cluster.messages(envelope -> envelope.from() != 3)).isZero();
        assertThat(cluster.host(1).prefix()).isZero();
    }

    @Test
    void aSuggestionIsNoCandidateWhileACrashCouldStillReplaceIt() {
        var cluster = new CoreCluster<>(algorithm(), 3).commitOutOfOrder(true).start();
        cluster.propose(1, "x").crash(1).restart(1).propose(1, "y");
        assertAllEndWith(cluster, "y");
    }

    @Test
    void anOwnerThatSkippedAndCrashedNeverSuggestsThere() {
        var cluster = warmCluster(3)
                .automaticCatchUp(false)
                .stallDisk(1)
                .propose(2, "x")
                .advance(ofMillis(10));
        assertThat(applied(cluster, 3)).containsExactly("x");
        cluster.crash(1).restart(1).resumeDisk(1).resetCounts().propose(1, "y").settle();
        assertThat(suggestedSlots(cluster, 1)).isNotEmpty().doesNotContain(4L);
        assertAllEndWith(cluster, "x", "y");
    }

    @Test
    void anOwnerThatSuggestedAndCrashedNeitherSkipsNorSuggestsThereAgain() {
        var cluster = warmCluster(3).propose(1, "x").crash(1).restart(1).settle();
        cluster.propose(2, "y").settle().propose(1, "z").settle();
        assertThat(suggestedSlots(cluster, 1)).containsOnlyOnce(4L);
        assertAllEndWith(cluster, "x", "y", "z");
    }

    @Test
    void aRevokersNoOpIsOnlyAProposal() {
        var cluster = warmCluster(3).automaticCatchUp(false);
        tell(cluster, 2, 2, new Accept(new Ballot(1, 2), new Range(4, 7), List.of()));
        cluster.lose(envelope -> envelope.is(Nack.class))
                .propose(1, "v")
                .propose(2, "w")
                .advance(ofMillis(10));
        assertThat(applied(cluster, 1)).containsExactly("v", "w");
        assertAllEndWith(cluster, "v", "w");
    }

    @Test
    void aRevocationKeepsEveryChosenCommandInItsBlockAcrossPages() {
        var cluster = warmCluster(3).lose(envelope -> envelope.between(3, 1) || envelope.is(Chosen.class));
        cluster.propose(3, "lost").drop(envelope -> true);
        cluster.propose(3, large("a")).propose(3, large("b")).settle();
        assertAllEndWith(cluster.crash(3), large("a"), large("b"));
        assertThat(cluster.events("mencius.promise_paged")).isPositive();
    }

    @Test
    void aVoteForNoOpOutranksAnEarlierVoteForTheCommand() {
        var cluster = warmCluster(5).automaticCatchUp(false).propose(1, "v").deliver(1, 5);
        cluster.drop(envelope -> true).lose(envelope -> envelope.to() == 5 || envelope.from() == 5);
        cluster.lose(envelope -> envelope.is(Chosen.class))
                .crash(1)
                .propose(2, "w")
                .advance(ofMillis(5));
        assertThat(applied(cluster, 2)).containsExactly("w");
        cluster.crash(2).release().advance(ofSeconds(5));
        assertAllEndWith(cluster, "w");
    }

    @Test
    void aRevokerDecidesNothingInAnAcceptorsPrefix() {
        var cluster = warmCluster(3).automaticCatchUp(false).lose(envelope -> envelope.between(3, 1));
        cluster.propose(1, "u").propose(3, "v").advance(ofMillis(10));
        cluster.crash(3).propose(1, "w").advance(ofMillis(100));
        assertThat(cluster.host(1).prefix()).isEqualTo(5);
        assertAllEndWith(cluster, "u", "v", "w");
    }

    @Test
    void aPromiseForPartOfARangeRefusesAllOfItAndSurvivesARestart() {
        var cluster = warmCluster(3);
        tell(cluster, 2, 1, new Prepare(new Ballot(5, 2), new Range(30, 60)));
        tell(cluster, 2, 1, new Prepare(new Ballot(6, 2), new Range(6, 36)));
        cluster.sync(1).crash(1).restart(1).resetCounts();
        tell(cluster, 3, 1, new Accept(new Ballot(4, 3), new Range(57, 90), List.of()));
        assertThat(cluster.sync(1).messages(envelope -> envelope.is(Accepted.class)))
                .isZero();
        assertThat(cluster.messages(envelope -> envelope.is(Nack.class))).isEqualTo(1);
    }

    @Test
    void noVoteOrPromiseLeavesBeforeItIsDurable() {
        var cluster = warmCluster(3).stallDisk(2).propose(3, "v").crash(3).advance(ofMillis(100));
        assertThat(cluster.messages(envelope -> envelope.is(Prepare.class))).isPositive();
        assertThat(cluster.sent())
                .noneMatch(sent -> sent.from() == 2 && (sent.is(Voted.class) || sent.is(Promise.class)));
    }

    @Test
    void oneBlockServesManyWritesAndMovesNobodyButItsOwner() {
        var cluster = warmCluster(5).crash(4).crash(5);
        for (int i = 0; i < 50; i++) cluster.propose(1, "x").propose(2, "y").advance(ofMillis(5));
        assertThat(cluster.events("mencius.revoked")).isEqualTo(2);
        assertThat(cluster.host(1).isServed()).isTrue();
        assertThat(cluster.host(1).prefix()).isLessThan(1000);
        assertThat(cluster.host(1).header().length).isLessThan(100);
    }

    @Test
    void theNextBlockIsRevokedBeforeTheLastIsUsedUp() {
        var cluster = warmCluster(3).crash(3).propose(1, "x").propose(1, "y").advance(ofMillis(100));
        // Each restart moves the log on by one reservation.
        for (int i = 0; i < 2; i++) {
            cluster.crash(2).restart(2).propose(2, "z").advance(ofMillis(500));
            assertThat(cluster.host(2).isServed()).isTrue();
        }
        assertThat(cluster.sent())
                .anyMatch(sent -> sent.message() instanceof Prepare prepare
                        && prepare.range().from() > 2 * Revoker.LEAD_SLOTS
                        && prepare.range().from() % 3 == 0);
    }

    @Test
    void theSkipsOnAVoteThatComesTooLateStillCount() {
        var cluster = warmCluster(3).automaticCatchUp(false).hold(envelope -> envelope.between(1, 3));
        assertThat(applied(cluster.propose(3, "x").settle(), 3))
                .as("chosen, but an earlier slot is open")
                .isEmpty();
        assertThat(applied(cluster.deliver(envelope -> envelope.is(Voted.class)), 3))
                .containsExactly("x");
    }

    @Test
    void aCommandIsSuggestedAgainOnlyOnceNoOpIsChosenInItsSlot() {
        var cluster = warmCluster(3)
                .lose(envelope -> envelope.is(Suggest.class))
                .propose(3, "v")
                .settle();
        tell(cluster, 1, 3, new Nack(new BallotRange(new Range(6, 9), new Ballot(1, 1))));
        assertThat(suggestedSlots(cluster.settle(), 3)).containsExactly(6L);

        cluster.isolate(3).release().propose(1, "w").advance(ofSeconds(3));
        assertAllEndWith(cluster, "w", "v");
        assertThat(cluster.log(1).values().stream().flatMap(value -> value.batches().stream()))
                .doesNotHaveDuplicates();
    }

    @Test
    void aCommandThatLostItsSlotWithNoWarningIsSuggestedAgain() {
        var cluster =
                warmCluster(3).automaticCatchUp(false).lose(envelope -> envelope.from() == 3 || envelope.to() == 3);
        cluster.propose(3, "v")
                .propose(1, "w")
                .propose(1, "x")
                .advance(ofSeconds(3))
                .catchUp(3, 1);
        assertThat(cluster.events("mencius.suggested_again")).isEqualTo(1);
        assertAllEndWith(cluster, "w", "x", "v");
    }

    @Test
    void aLaterRequestCannotLandBeforeOneThatWasAnswered() {
        var cluster = warmCluster(3).hold(envelope -> envelope.to() == 1);
        cluster.propose(3, "chosen first").advance(ofMillis(100));
        assertThat(cluster.messages(envelope -> envelope.is(Chosen.class))).isPositive();
        assertThat(cluster.host(3).isServed()).isFalse();
        assertAllEndWith(cluster.propose(1, "concurrent"), "concurrent", "chosen first");
    }

    @Test
    void aFalselySuspectedOwnerForwardsForAWhileAndThenLeavesItsBlockInOneStep() {
        var cluster = warmCluster(3).automaticCatchUp(false).lose(envelope -> envelope.from() == 3);
        cluster.propose(1, "a").propose(1, "b").runUntil(() -> cluster.host(1).isServed(), ofSeconds(2));
        cluster.release().resetCounts().propose(3, "c").settle();
        assertThat(suggestedSlots(cluster, 3)).isEmpty();
        assertThat(applied(cluster, 1)).endsWith("c");

        cluster.advance(ofSeconds(2)).propose(3, "d").settle();
        assertThat(suggestedSlots(cluster, 3)).singleElement().matches(slot -> slot > 2 * Revoker.LEAD_SLOTS);
        assertAllEndWith(cluster, "a", "b", "c", "d");
    }

    @Test
    void anOwnerThatAnswersButSlowlyStopsSettingThePace() {
        var cluster =
                warmCluster(3).linkDelay(ofMillis(1)).syncDelay(ofMillis(1)).syncDelay(3, ofMillis(100));
        long start = cluster.now();
        for (int i = 0; i < 100; i++)
            cluster.propose(1, "x").runUntil(() -> cluster.host(1).isServed(), ofSeconds(1));
        assertThat(Duration.ofNanos(cluster.now() - start)).isLessThan(ofMillis(1500));
        assertThat(cluster.events("mencius.revoked")).isEqualTo(1);
    }

    @Test
    void nobodyIsRevokedForBeingAsSlowAsTheRestOrFarAway() {
        var cluster = warmCluster(3).syncDelay(ofMillis(100));
        for (long near = 1; near <= 2; near++)
            cluster.linkDelay(near, 3, ofMillis(60)).linkDelay(3, near, ofMillis(60));
        for (int i = 0; i < 100; i++) cluster.propose(1 + i % 3, "x").advance(ofMillis(70));
        assertThat(cluster.events("mencius.revoked")).isZero();
    }

    @Test
    void aMemberThatShedsItsMessagesDoesNotRevokeTheOwnerItWaitsFor() {
        var cluster = warmCluster(3).automaticCatchUp(false).propose(1, "x").deliver(1, 3);
        cluster.lose(envelope -> envelope.to() == 3).advance(ofMillis(1500));
        cluster.propose(1, "y").settle();
        assertThat(suggestedSlots(cluster, 1)).containsExactly(4L, 7L);
        assertAllEndWith(cluster, "x", "y");
    }

    @Test
    void twoRevokersDoNotOutbidEachOtherForEver() {
        var cluster = warmCluster(3).linkDelay(ofMillis(1)).syncDelay(ofMillis(100));
        cluster.crash(3).propose(1, "x").propose(1, "y").propose(2, "z");
        cluster.runUntil(() -> cluster.host(1).isServed() && cluster.host(2).isServed(), ofSeconds(3));
        assertThat(cluster.events("mencius.revoker_outbid")).isPositive();
        assertThat(cluster.events("mencius.revoked")).isLessThan(6);
    }

    private static void tell(CoreCluster<Message, SlotOwners> cluster, long from, long to, Message message) {
        cluster.deliver(List.of(new Envelope<>(from, to, message, 0)));
    }

    /** The slot of each Suggest that a member has sent to one of the others. */
    private static List<Long> suggestedSlots(CoreCluster<Message, SlotOwners> cluster, long owner) {
        return cluster.sent().stream()
                .filter(sent -> sent.is(Suggest.class) && sent.between(owner, owner % 3 + 1))
                .map(sent -> ((Suggest) sent.message()).slot())
                .toList();
    }
}
