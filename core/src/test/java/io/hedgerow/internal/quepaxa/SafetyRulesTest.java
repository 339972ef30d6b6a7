package io.hedgerow.internal.quepaxa;

import static io.hedgerow.internal.quepaxa.Clusters.ANY;
import static io.hedgerow.internal.quepaxa.Clusters.LOCAL;
import static io.hedgerow.internal.quepaxa.Clusters.from;
import static io.hedgerow.internal.quepaxa.Clusters.of;
import static io.hedgerow.internal.quepaxa.Clusters.serve;
import static io.hedgerow.internal.quepaxa.Clusters.to;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Schedules of whole cores, one for each rule on disks, restarts, bodies, terms and reads. Member 1 leads at first. */
class SafetyRulesTest {
    private static final String LARGE = "x".repeat(BatchPool.LARGE_BYTES);

    private final CoreCluster<Message, Schedule> cluster = Clusters.led(3);
    private final long slot = cluster.host(1).prefix() + 1;

    @Test
    void aReplyWaitsForTheDisk() {
        cluster.stallDisk(2).lose(to(3)).propose(1, "x").settle();

        assertThat(cluster.applied(1)).containsExactly("first");
        assertThat(cluster.sync(2).settle().applied(1)).containsExactly("first", "x");
    }

    @Test
    void theProposersOwnVoteWaitsForItsDiskThoughItsRequestsDoNot() {
        cluster.stallDisk(1).lose(to(3)).propose(1, "x").settle();

        assertThat(cluster.host(2).slots()).containsKey(slot);
        assertThat(cluster.applied(1)).containsExactly("first");
        assertThat(cluster.sync(1).settle().applied(1)).containsExactly("first", "x");
    }

    @Test
    void aReplyThatChangedNothingWaitsForTheDiskToo() {
        cluster.stallDisk(2).lose(to(3)).propose(1, "x").repeat(to(2)).settle();

        assertThat(cluster.host(2).unsyncedWrites()).isEqualTo(1);
        assertThat(cluster.applied(1)).containsExactly("first");
    }

    @Test
    void aSecondValueWithTheTopPriorityHaltsTheRecorder() {
        ask(2, Register.FIRST_STEP, Proposal.TOP, value(1, "x"));

        assertThatThrownBy(() -> ask(2, Register.FIRST_STEP, Proposal.TOP, value(1, "y")))
                .isInstanceOf(InvariantViolation.class)
                .hasMessageContaining("top priority");
    }

    @Test
    void theBestProposalOfAStepSurvivesARestart() {
        Value low = value(1, "low");
        Value high = value(3, "high");
        ask(2, 5, 3, low);
        ask(2, 5, 9, high);
        cluster.crash(2).restart(2);

        assertThat(ask(2, 6, 3, low).answer(low)).isEqualTo(new Proposal(9, high));
    }

    @Test
    void aRestartedLeaderHasNoRightToTheTopPriority() {
        cluster.stallDisk(1).propose(1, "x").deliver(1, 2).sync(2).drop(ANY);
        cluster.crash(1).restart(1).resumeDisk(1).resetCounts().propose(1, "y");

        assertThat(requests()).isNotEmpty().noneMatch(request -> request.priority() == Proposal.TOP);
        assertThat(serve(cluster, 1).applied(1)).contains("y");
    }

    @Test
    void aLateReplyToAnEarlierStepIsNotCounted() {
        Value x = restartAndBegin();
        cluster.sync(1).deliver(LOCAL).deliver(List.of(reply(2, 4, incarnation(), 4, 1)));
        cluster.sync(1).deliver(LOCAL).drop(ANY);

        // Recorder 3 reached step 5 with somebody else's proposal, and has never stored this one.
        cluster.deliver(List.of(reply(3, 4, incarnation(), 5, 7)));

        assertThat(requests())
                .allMatch(request -> request.step() <= 5 && request.value().names(x));
    }

    @Test
    void aReplyToAnEarlierCoreOfTheSameMemberIsNotCounted() {
        restartAndBegin();
        cluster.sync(1).deliver(LOCAL).deliver(List.of(reply(2, 4, incarnation() - 1, 4, 1)));

        assertThat(requests()).allMatch(request -> request.step() == 4);
    }

    @Test
    void aSlotInThePrefixNeverGetsAFreshRegister() {
        cluster.lose(to(3)).automaticCatchUp(false).propose(1, "x").settle();
        cluster.release().crash(1).resetCounts().propose(3, "y").advance(ofSeconds(1));

        assertThat(cluster.messages(from(2).and(of(Message.Recorded.class)).and(reply -> slotOf(reply) == slot)))
                .isZero();
        assertThat(serve(cluster.automaticCatchUp(true), 3).applied(3)).containsExactly("first", "x", "y");
    }

    @Test
    void nothingIsRecordedWithoutItsBodies() {
        cluster.lose(of(Message.Spread.class)).hold(of(Message.Need.class)).stallDisk(2);
        cluster.propose(2, LARGE).settle();

        assertThat(cluster.host(3).slots()).isEmpty();
        assertThat(cluster.applied(1)).containsExactly("first");
        assertThat(cluster.release().settle().applied(3)).containsExactly("first", LARGE);
    }

    @Test
    void aProposerThatAdoptsAValueHasItsBodiesThoughTheirOnlyHolderDies() {
        CoreCluster<Message, Schedule> five = Clusters.led(5);
        five.propose(1, LARGE).deliver(1, 2).sync(2).drop(ANY).crash(1);
        five.propose(3, "y").drop(of(Message.Plea.class)).fireTimer(3);
        five.deliver(3, 2).deliver(3, 4).sync(2).sync(3).sync(4);
        List<Envelope<Message>> replies = five.take(to(3));

        five.drop(ANY).deliver(replies).crash(2);

        assertThat(serve(five, 3).applied(3)).containsExactly("first", LARGE, "y");
    }

    @Test
    void aLeaderThatMissedItsDeposalStaysBelowTheNextTerm() {
        cluster.automaticCatchUp(false).hold(from(1).or(to(1))).propose(2, "takeover");
        serve(cluster, 2);
        long nextTerm = cluster.host(2).agreed().firstSlot();

        cluster.resetCounts();
        for (int i = 0; i < 2 * Schedule.WINDOW; i++) cluster.propose(1, "stale " + i);

        assertThat(requests().mapToLong(Message.Record::slot).max()).hasValue(nextTerm - 1);
        serve(cluster.propose(2, "new").release().automaticCatchUp(true), 1);
    }

    @Test
    void aDecisionBeyondAGapIsHeldBackBecauseATakeoverInTheGapMakesItVoid() {
        cluster.stallDisk(1).propose(1, "lost").drop(ANY).propose(1, "void").settle();
        cluster.crash(1).propose(2, "takeover").settle();

        assertThat(cluster.leader(3)).isEqualTo(2);
        assertThat(cluster.applied(3)).containsExactly("first", "takeover");
    }

    @Test
    void aSnapshotTakenRightAfterATakeoverStillKnowsWhereTheTermBegins() {
        Schedule schedule = Schedule.initial(Voters.of(List.of(1L, 2L, 3L)), 1);
        schedule.fold(7, new Value(new LeaderChange(0, 2, 5, LeaderChange.Reason.TAKEOVER, 0).toNote(), List.of()));
        Encoder snapshot = new Encoder();
        schedule.write(snapshot);

        Schedule restored = Schedule.read(new Decoder(snapshot.toByteArray()));

        assertThat(restored.isLeader(2, 5)).isTrue();
        assertThat(restored.firstSlot()).isEqualTo(7 + Schedule.WINDOW);
    }

    @Test
    void aReadCoversSlotsThatWereOnlyRecordedAndFinishesThem() {
        cluster.lose(of(Message.Decided.class).or(from(1).and(to(3))));
        cluster.automaticCatchUp(false).propose(1, "x").settle().crash(1).release();

        long read = cluster.read(3);
        cluster.runUntil(() -> cluster.host(3).canRead(read), ofSeconds(1));

        assertThat(cluster.applied(3)).containsExactly("first", "x");
    }

    @Test
    void anAnswerToAnEarlierPollDoesNotServeALaterRead() {
        cluster.read(3);
        List<Envelope<Message>> early = cluster.deliver(3, 2).take(ANY);
        cluster.lose(to(3)).automaticCatchUp(false).propose(1, "x").settle();
        long later = cluster.read(3);

        assertThat(cluster.deliver(early).host(3).canRead(later)).isFalse();
    }

    @Test
    void anAnswerToAnEarlierCoreDoesNotServeAReadWithTheSameId() {
        long read = cluster.crash(1).restart(1).read(1);
        Message stale = new Message.Read(new QuorumReads.Poll(QuorumReads.Kind.ANSWER, incarnation() - 1, 1, 0));

        assertThat(cluster.deliver(List.of(new Envelope<>(2, 1, stale, 0)))
                        .host(1)
                        .canRead(read))
                .isFalse();
    }

    @Test
    void aBusyLeaderThatIsDeafToOneMemberDoesNotStarveIt() {
        cluster.linkDelay(ofMillis(1)).lose(from(3).and(to(1))).propose(3, "starving");
        for (int i = 0; i < 100; i++) cluster.propose(1, "busy").advance(ofMillis(1));

        assertThat(cluster.applied(3)).contains("starving");
    }

    /** Leaves member 1 at the first step of a slot, as an ordinary proposer. */
    private Value restartAndBegin() {
        cluster.crash(1).restart(1).resetCounts().propose(1, "x");
        return cluster.host(1).slots().get(slot).values().get(0);
    }

    private long incarnation() {
        return cluster.host(1).incarnation();
    }

    private Envelope<Message> reply(long from, long asked, long incarnation, long step, long priority) {
        return new Envelope<>(from, 1, new Message.Recorded(slot, asked, incarnation, step, priority, null), 0);
    }

    private Message.Recorded ask(long recorder, long step, long priority, Value value) {
        Message request = new Message.Record(slot, step, 1, priority, new PackedValue(value.id(), value.batches()));
        cluster.deliver(List.of(new Envelope<>(1, recorder, request, 0))).sync(recorder);
        return (Message.Recorded) cluster.take(from(recorder)).get(0).message();
    }

    private Value value(long origin, String text) {
        return new Value(Value.NO_NOTE, List.of(cluster.batch(origin, text)));
    }

    private Stream<Message.Record> requests() {
        return cluster.sent().stream().filter(of(Message.Record.class)).map(sent -> (Message.Record) sent.message());
    }

    private static long slotOf(Envelope<Message> reply) {
        return ((Message.Recorded) reply.message()).slot();
    }
}
