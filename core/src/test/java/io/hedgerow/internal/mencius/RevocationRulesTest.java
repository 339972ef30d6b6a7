package io.hedgerow.internal.mencius;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Vote;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.mencius.Message.Accept;
import io.hedgerow.internal.mencius.Message.Accepted;
import io.hedgerow.internal.mencius.Message.Ask;
import io.hedgerow.internal.mencius.Message.Chosen;
import io.hedgerow.internal.mencius.Message.Prepare;
import io.hedgerow.internal.mencius.Message.Promise;
import io.hedgerow.internal.mencius.Message.Skip;
import io.hedgerow.internal.mencius.Message.Suggest;
import io.hedgerow.internal.mencius.Message.Voted;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Rules that only rare orders of messages put to the test. Member 1 of five runs, and the script plays the others.
 * Member 5 is dead, and owns slots 5, 10, 15 and so on.
 */
class RevocationRulesTest {
    private static final Ballot EARLIER = new Ballot(4, 2);
    private static final Ballot LATER = new Ballot(5, 3);

    private final CoreCluster<Message, SlotOwners> cluster =
            new CoreCluster<>(new Mencius(), 5).start().lose(envelope -> true).crash(5);
    private final Value command = new Value(Value.NO_NOTE, List.of(cluster.batch(5, "v")));

    @Test
    void answersToAnotherBallotCountInNeitherPhase() {
        Prepare prepare = revoke();
        Ballot stale = new Ballot(1, 1);
        tellAsMajority(new Promise(stale, prepare.range(), 0, List.of(), List.of()));
        assertThat(sent(Accept.class)).isEmpty();

        tellAsMajority(new Promise(prepare.ballot(), prepare.range(), 0, List.of(), List.of()));
        tellAsMajority(new Accepted(stale, prepare.range(), 0));
        assertThat(sent(Chosen.class)).isEmpty();
        tellAsMajority(new Accepted(prepare.ballot(), prepare.range(), 0));
        assertThat(sent(Chosen.class)).containsExactly(new Chosen(List.of(prepare.range()), List.of()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCommandThatARevokerAdoptedOutranksAnEarlierNoOp(boolean adoptedFirst) {
        Prepare prepare = revoke();
        List<BallotRange> noOps = List.of(new BallotRange(prepare.range(), EARLIER));
        Promise outvoted =
                new Promise(prepare.ballot(), prepare.range(), 0, List.of(new Vote(10, Ballot.ZERO, command)), noOps);
        Promise adopted =
                new Promise(prepare.ballot(), prepare.range(), 0, List.of(new Vote(10, LATER, command)), List.of());
        tell(2, adoptedFirst ? adopted : outvoted);
        tell(3, adoptedFirst ? outvoted : adopted);
        assertThat(sent(Accept.class)).flatMap(Accept::commands).containsExactly(new Command(10, command));
    }

    @Test
    void nothingIsProposedOrAnnouncedWhereAVoterHasOnlyItsPrefix() {
        Prepare prepare = revoke();
        long end = prepare.range().to();
        tellAsMajority(new Promise(prepare.ballot(), prepare.range(), 5, List.of(), List.of()));
        assertThat(sent(Accept.class)).extracting(Accept::range).containsExactly(new Range(10, end));
        tellAsMajority(new Accepted(prepare.ballot(), new Range(10, end), 10));
        assertThat(sent(Chosen.class)).flatMap(Chosen::noOps).containsExactly(new Range(15, end));
    }

    @Test
    void aBallotIsDurableBeforeItIsUsedAndIsNotMadeAgainAfterARestart() {
        cluster.stallDisk(1);
        waitBehindTheDeadOwner();
        assertThat(sent(Prepare.class)).isEmpty();
        cluster.resumeDisk(1).settle();
        Ballot used = sent(Prepare.class).get(0).ballot();

        cluster.crash(1).resetCounts().restart(1).settle();
        assertThat(sent(Prepare.class))
                .isNotEmpty()
                .allMatch(prepare -> prepare.ballot().isAbove(used));
    }

    @Test
    void votesInARevocationAreDurableBeforeTheyLeaveAndAreReportedAfterARestart() {
        Range range = new Range(5, 20);
        cluster.stallDisk(1);
        tell(2, new Accept(EARLIER, range, List.of(new Command(10, command))));
        assertThat(sent(Accepted.class)).isEmpty();
        cluster.resumeDisk(1).settle();
        assertThat(sent(Accepted.class)).hasSize(1);

        cluster.crash(1).restart(1);
        Ballot next = new Ballot(9, 3);
        tell(3, new Prepare(next, range));
        List<BallotRange> noOps =
                List.of(new BallotRange(new Range(5, 10), EARLIER), new BallotRange(new Range(15, 20), EARLIER));
        assertThat(sent(Promise.class))
                .containsExactly(new Promise(next, range, 0, List.of(new Vote(10, EARLIER, command)), noOps));
    }

    @Test
    void aSuggestionForASlotInThePrefixGetsNoVote() {
        tell(3, new Ask(1, 2));
        tell(3, new Chosen(List.of(new Range(2, 7)), List.of()));
        assertThat(cluster.host(1).prefix()).isEqualTo(2);
        tell(2, new Suggest(new Range(2, 2), command));
        assertThat(sent(Voted.class)).isEmpty();
    }

    @Test
    void skipsBeyondTheFirstReservationOutlastARestart() {
        long far = 3 * Owner.RESERVATION_SLOTS;
        tell(2, new Ask(1, 1));
        tell(2, new Ask(1, far));
        assertThat(sent(Skip.class)).anyMatch(skip -> skip.skipped().to() > far);
        cluster.crash(1).restart(1).propose(1, "x").settle();
        assertThat(sent(Suggest.class)).singleElement().matches(suggest -> suggest.slot() > far);
    }

    @Test
    void aRestartedOwnerCallsNoSlotOfItsOldReservationSkipped() {
        cluster.propose(1, "x").settle().crash(1).restart(1).propose(1, "y").settle();
        assertThat(sent(Suggest.class))
                .hasSize(2)
                .allMatch(suggest -> suggest.skipped().isEmpty());
    }

    @Test
    void aSecondCommandInOneSlotHaltsTheAcceptor() {
        waitBehindTheDeadOwner();
        assertThatThrownBy(() -> tell(2, new Suggest(new Range(2, 7), command)))
                .isInstanceOf(InvariantViolation.class)
                .hasMessageContaining("two values");
    }

    /** Outbidding the rival would make it start again from its first page, and it would do the same in return. */
    @Test
    void aRevokerThatKeepsLosingDuelsWaitsForARivalWhosePagesComeSlowly() {
        Prepare own = revoke();
        for (int duel = 0; duel < 3; duel++) {
            tell(2, new Prepare(new Ballot(own.ballot().round() + 1, 2), own.range()));
            own = awaitNextPrepare();
        }
        Ballot rival = new Ballot(own.ballot().round() + 1, 2);
        long end = own.range().to();
        tell(2, new Prepare(rival, own.range()));
        cluster.resetCounts();

        for (long pageFrom = 10; pageFrom <= 50; pageFrom += 10) {
            tell(2, new Prepare(rival, new Range(pageFrom, end)));
            cluster.advance(ofSeconds(2));
        }

        assertThat(sent(Prepare.class)).isEmpty();
        assertThat(awaitNextPrepare().ballot().isAbove(rival))
                .as("it takes over once the rival falls silent")
                .isTrue();
    }

    private Prepare awaitNextPrepare() {
        cluster.resetCounts().runUntil(() -> !sent(Prepare.class).isEmpty(), ofSeconds(10));
        return sent(Prepare.class).get(0);
    }

    /** Makes member 1 revoke the slots of member 5, under a ballot above those in the script. */
    private Prepare revoke() {
        tell(3, new Prepare(LATER, new Range(4, 9)));
        waitBehindTheDeadOwner();
        return sent(Prepare.class).get(0);
    }

    private void waitBehindTheDeadOwner() {
        tell(2, new Suggest(new Range(2, 7), new Value(Value.NO_NOTE, List.of(cluster.batch(2, "w")))));
    }

    /** With its own answer, these make a majority. */
    private void tellAsMajority(Message message) {
        tell(2, message);
        tell(3, message);
    }

    private void tell(long from, Message message) {
        cluster.deliver(List.of(new Envelope<>(from, 1, message, 0))).settle();
    }

    private <T> List<T> sent(Class<T> kind) {
        return cluster.sentBy(1, kind);
    }
}
