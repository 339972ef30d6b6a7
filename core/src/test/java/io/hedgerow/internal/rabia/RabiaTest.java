package io.hedgerow.internal.rabia;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.consensus.QuietProtocolContract;
import io.hedgerow.internal.rabia.Message.Decided;
import io.hedgerow.internal.rabia.Message.Fetch;
import io.hedgerow.internal.rabia.Message.Offer;
import io.hedgerow.internal.rabia.Message.Step;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RabiaTest extends QuietProtocolContract<Message, FixedVoters> {
    @Override
    protected Rabia algorithm() {
        return new Rabia();
    }

    @Override
    protected List<String> rarePaths() {
        return Stream.of(
                        "null_slot",
                        "extra_phase",
                        "slot_given_up",
                        "resumed",
                        "step_repeated",
                        "offer_repeated",
                        "body_fetched")
                .map(name -> "rabia." + name)
                .toList();
    }

    /** The runtime records whom an operator has named, and passes that on as the preferred leader. */
    @Override
    protected void transfer(CoreCluster<Message, FixedVoters> cluster, long asked, long target) {
        cluster.prefer(target);
    }

    @Test
    void theNextVoterStandsInForAPreferredLeaderThatIsDead() {
        assertThat(warmCluster(3).prefer(3).crash(3).leader(2)).isEqualTo(1);
    }

    @Test
    void aSlotTakesThreeRoundsOfOneSyncAndOneDelayAfterTheOffer() {
        var cluster = warmCluster(5).linkDelay(ofMillis(5)).syncDelay(ofMillis(1));
        long start = cluster.now();
        cluster.propose(3, "x").runUntil(() -> cluster.host(3).isServed(), ofSeconds(1));
        assertThat(cluster.now() - start).isEqualTo(ofMillis(5 + 3 * (1 + 5)).toNanos());

        cluster.advance(ofSeconds(1));
        assertThat(cluster.members()).allMatch(member -> cluster.syncs(member) == 3);
        assertThat(cluster.messages(envelope -> envelope.is(Step.class))).isEqualTo(3 * 5 * 4);
        assertThat(cluster.messages(envelope -> envelope.is(Decided.class))).isEqualTo(5 * 4);
        assertThat(cluster.sent()).hasSize(4 + 4 * 5 * 4);
    }

    @Test
    void batchesThatStartTogetherWasteOneSlotAndThenHaveOneEach() {
        var cluster = warmCluster(3).linkDelay(ofMillis(1));
        long before = cluster.host(1).prefix();
        cluster.propose(3, "c").propose(2, "b").propose(1, "a");

        assertAllEndWith(cluster, "a", "b", "c");
        assertThat(cluster.log(1, before).keySet()).containsExactly(before + 2, before + 3, before + 4);
    }

    @Test
    void aNullSlotSpreadsAHeadWhoseOfferAndProposalWereLost() {
        var cluster = warmCluster(3).crash(3);
        cluster.propose(1, "a").sync(1).drop(envelope -> !envelope.isLocal());
        cluster.propose(2, "b").settle();

        assertThat(applied(cluster, 2)).containsExactly("a", "b");
        assertThat(cluster.events("rabia.offer_repeated")).isZero();
    }

    @Test
    void aBareQuorumWaitsForALostBodyAndWastesNoSlot() {
        var cluster = warmCluster(3).crash(3).linkDelay(ofMillis(1));
        cluster.propose(1, large("x")).drop(envelope -> envelope.is(Offer.class));
        cluster.runUntil(() -> cluster.host(1).isServed(), ofMillis(50));

        assertThat(cluster.events("rabia.null_slot")).isZero();
        assertThat(cluster.messages(envelope -> envelope.is(Fetch.class))).isOne();
    }

    @Test
    void aBodyThatIsSlowToComeIsAskedForLessAndLessOften() {
        var cluster = warmCluster(3).crash(3).linkDelay(ofMillis(1)).hold(envelope -> envelope.bytes() > 1000);
        cluster.propose(1, large("x")).advance(ofSeconds(8));

        assertThat(cluster.messages(envelope -> envelope.bytes() > 1000 && envelope.to() == 2))
                .isBetween(2L, 7L);
        assertAllEndWith(cluster, large("x"));
    }

    @Test
    void anOfferThatArrivesAfterItsBatchWasDecidedStartsNoSlot() {
        var cluster = warmCluster(3);
        List<Envelope<Message>> late = cluster.propose(1, "x").take(envelope -> envelope.between(1, 3));
        long prefix = cluster.settle().host(3).prefix();

        assertThat(cluster.deliver(late).advance(ofSeconds(1)).host(3).prefix()).isEqualTo(prefix);
    }

    @Test
    void aBatchThatIsProposedAgainAfterItsDecisionGetsAnotherSlot() {
        var cluster = warmCluster(3);
        Batch early = cluster.batch(1, "x");
        long prefix = cluster.propose(1, early).settle().host(1).prefix();

        assertThat(cluster.propose(1, early).settle().log(2).get(prefix + 1).batches())
                .containsExactly(early);
    }

    @Test
    void aFullQueueForgetsOtherVotersBatchesAndLosesNone() {
        var cluster = warmCluster(3);
        List<String> texts = IntStream.range(0, 1100).mapToObj(i -> "b" + i).toList();
        cluster.burst(() -> texts.forEach(text -> cluster.propose(1, text)));
        cluster.runUntil(() -> cluster.host(1).isServed(), ofSeconds(1));

        assertThat(cluster.events("rabia.batch_shed")).isEqualTo(2 * (1100 - 1024));
        assertThat(applied(cluster, 1)).isEqualTo(texts);
    }

    @Test
    void theCoinIsFairAndChangesWithThePhase() {
        Coin coin = new Coin(List.of(7L, 8L, 9L));
        assertThat(IntStream.range(1, 1001)
                        .filter(slot -> coin.showsOne(slot, 1))
                        .count())
                .isBetween(450L, 550L);
        assertThat(IntStream.range(1, 1001)
                        .filter(phase -> coin.showsOne(1, phase))
                        .count())
                .isBetween(450L, 550L);
    }
}
