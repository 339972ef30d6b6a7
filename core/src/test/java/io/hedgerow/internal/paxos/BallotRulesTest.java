package io.hedgerow.internal.paxos;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Vote;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.paxos.Message.Accept;
import io.hedgerow.internal.paxos.Message.Accepted;
import io.hedgerow.internal.paxos.Message.Chosen;
import io.hedgerow.internal.paxos.Message.Nack;
import io.hedgerow.internal.paxos.Message.Prepare;
import io.hedgerow.internal.paxos.Message.Promise;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rules that only rare orders of messages put to the test. Member 1 of five runs, and the script plays the others. */
class BallotRulesTest {
    private static final Ballot EARLIER = new Ballot(4, 4);
    private static final Ballot LATER = new Ballot(5, 5);

    private final CoreCluster<Message, LatestLeader> cluster =
            new CoreCluster<>(new MultiPaxos(), 5).start().lose(envelope -> true);
    private final Value x = new Value(Value.NO_NOTE, List.of(cluster.batch(4, "x")));
    private final Value y = new Value(Value.NO_NOTE, List.of(cluster.batch(5, "y")));

    @Test
    void promisesToAnEarlierBallotElectNobody() {
        Ballot abandoned = campaign();
        Ballot current = campaign();
        promise(new Promise(abandoned, 1, 0, List.of(), false));
        assertThat(sent(Accept.class)).isEmpty();
        promise(new Promise(current, 1, 0, List.of(), false));
        assertThat(sent(Accept.class)).isNotEmpty();
    }

    /** On a slow link the rival's promises take many timeouts, and outbidding it would make it start again. */
    @Test
    void aCandidateThatKeepsLosingDuelsLeavesItsRivalFarLongerThanAShortTimeout() {
        cluster.tuning(new Tuning(Tuning.MEASURED, ofMillis(20).toNanos(), true));
        cluster.propose(1, "w");
        for (int duel = 0; duel < 10; duel++) {
            Ballot rival = new Ballot(awaitNextBallot().round() + 1, 2);
            cluster.deliver(List.of(new Envelope<>(2, 1, new Prepare(rival, 1, false), 0)));
        }
        long outbidAt = cluster.now();

        awaitNextBallot();

        assertThat(Duration.ofNanos(cluster.now() - outbidAt)).isBetween(ofSeconds(1), ofSeconds(3));
    }

    private Ballot awaitNextBallot() {
        cluster.resetCounts().runUntil(() -> !sent(Prepare.class).isEmpty(), ofSeconds(10));
        return sent(Prepare.class).get(0).ballot();
    }

    @Test
    void theLastPageOfAPromiseDoesNotCountWithoutTheFirst() {
        Ballot ballot = campaign();
        Promise last = new Promise(ballot, 2, 0, List.of(), false);
        promise(last);
        assertThat(sent(Accept.class)).isEmpty();
        promise(new Promise(ballot, 1, 0, List.of(new Vote(1, EARLIER, x)), true));
        promise(last);
        assertThat(sent(Accept.class)).startsWith(new Accept(ballot, 1, x, 0));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theLaterVoteIsAdoptedWhicheverIsReportedFirst(boolean laterFirst) {
        Ballot ballot = campaign();
        Vote earlier = new Vote(1, EARLIER, x);
        Vote later = new Vote(1, LATER, y);
        tell(2, new Promise(ballot, 1, 0, List.of(laterFirst ? later : earlier), false));
        tell(3, new Promise(ballot, 1, 0, List.of(laterFirst ? earlier : later), false));
        assertThat(sent(Accept.class)).startsWith(new Accept(ballot, 1, y, 0));
    }

    @Test
    void aLeaderThatIsNeverGivenThePrefixItHeardOfPreparesAgain() {
        Ballot ballot = campaign();
        promise(new Promise(ballot, 1, 7, List.of(), false));
        assertThat(sent(Accept.class)).extracting(Accept::slot).containsExactly(8L);
        cluster.advance(ofSeconds(2));
        assertThat(sent(Prepare.class)).anyMatch(prepare -> prepare.ballot().isAbove(ballot));
    }

    @Test
    void aLeaderWhosePrefixPassesItsLastProposalGivesUpItsBallot() {
        Ballot ballot = campaign();
        promise(new Promise(ballot, 1, 0, List.of(), false));
        for (long voter = 2; voter <= 3; voter++) tell(voter, new Accepted(ballot, 1));
        // An empty value does not say under which ballot it was chosen.
        Message rival = new Accept(new Ballot(9, 3), 2, Value.EMPTY, 2);
        cluster.catchUp(2, 1).deliver(List.of(new Envelope<>(3, 2, rival, 0)));
        cluster.resetCounts().catchUp(1, 2).propose(1, "z").settle();
        assertThat(cluster.host(1).prefix()).isEqualTo(2);
        assertThat(sent(Accept.class)).isEmpty();
        assertThat(sent(Chosen.class)).isEmpty();
    }

    @Test
    void aVoteIsAlsoAPromise() {
        tell(5, new Accept(LATER, 1, y, 0));
        tell(4, new Accept(EARLIER, 1, x, 0));
        assertThat(sent(Nack.class)).extracting(Nack::promised).containsExactly(LATER);
        assertThat(storedVote()).isEqualTo(new Vote(1, LATER, y));
    }

    @Test
    void aVoteUnderALaterBallotReplacesTheEarlierOne() {
        tell(4, new Accept(EARLIER, 1, x, 0));
        tell(5, new Accept(LATER, 1, y, 0));
        assertThat(storedVote()).isEqualTo(new Vote(1, LATER, y));
    }

    @Test
    void aLateProposalIsTakenAsChosenOnlyUnderTheBallotThatSaidSo() {
        tell(5, new Chosen(LATER, 1));
        tell(4, new Accept(EARLIER, 1, x, 0));
        assertThat(cluster.host(1).prefix()).isZero();
        tell(5, new Accept(LATER, 1, Value.EMPTY, 0));
        assertThat(cluster.host(1).prefix()).isEqualTo(1);
    }

    @Test
    void aSlotInThePrefixGetsNoVote() {
        tell(4, new Accept(EARLIER, 1, Value.EMPTY, 1));
        cluster.resetCounts();
        tell(5, new Accept(LATER, 1, y, 0));
        assertThat(sent(Accepted.class)).isEmpty();
        assertThat(cluster.events("harness.catch_up_offered")).isEqualTo(1);
    }

    @Test
    void aSecondValueUnderOneBallotHaltsTheAcceptor() {
        tell(5, new Accept(LATER, 1, x, 0));
        assertThatThrownBy(() -> tell(5, new Accept(LATER, 1, y, 0)))
                .isInstanceOf(InvariantViolation.class)
                .hasMessageContaining("two values");
    }

    @Test
    void anAcceptorThatHasLostItsPromiseHaltsRatherThanReplaceItsVote() {
        tell(5, new Accept(LATER, 1, y, 0));
        cluster.host(1).storeHeader(Ballot.ZERO.toBytes());
        Acceptor restarted = new Acceptor(cluster.host(1));
        assertThatThrownBy(() -> restarted.accept(new Accept(EARLIER, 1, x, 0)))
                .isInstanceOf(InvariantViolation.class)
                .hasMessageContaining("promise went back");
    }

    /** Makes member 1 prepare a ballot above those in the script. */
    private Ballot campaign() {
        tell(5, new Prepare(LATER, 1, true));
        cluster.resetCounts().on(1, core -> core.transferLeadership(1)).settle();
        return sent(Prepare.class).get(0).ballot();
    }

    /** With its own, these make a majority. */
    private void promise(Promise promise) {
        tell(2, promise);
        tell(3, promise);
    }

    private void tell(long from, Message message) {
        cluster.deliver(List.of(new Envelope<>(from, 1, message, 0))).settle();
    }

    private <T> List<T> sent(Class<T> kind) {
        return cluster.sentBy(1, kind);
    }

    private Vote storedVote() {
        return Vote.of(1, cluster.host(1).slots().get(1L));
    }
}
