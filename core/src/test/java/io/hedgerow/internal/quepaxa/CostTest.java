package io.hedgerow.internal.quepaxa;

import static io.hedgerow.internal.quepaxa.Clusters.ANY;
import static io.hedgerow.internal.quepaxa.Clusters.from;
import static io.hedgerow.internal.quepaxa.Clusters.of;
import static io.hedgerow.internal.quepaxa.Clusters.serve;
import static io.hedgerow.internal.quepaxa.Clusters.to;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Tuning;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the usual cases cost in messages, bytes, syncs and round trips. */
class CostTest {
    private static final int SIZE = 100_000;
    private static final String LARGE = "x".repeat(SIZE);

    @Test
    void aGroupThatIsOnlyStartedOrHasGoneIdleSendsNothingAndHasNoTimer() {
        CoreCluster<Message, Schedule> cluster = new CoreCluster<>(new QuePaxa(), 3).start();
        assertIdle(cluster);

        cluster.propose(2, "x").propose(3, LARGE).read(1);
        assertIdle(cluster.settle().advance(ofSeconds(5)).resetCounts());

        cluster.sync(1).crash(1).restart(1);
        assertIdle(cluster);
    }

    @Test
    void aWriteAtTheLeaderTakesOneRoundTripOneSyncAndThreeMessagesPerFollower() {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(3);
        long start = cluster.now();

        serve(cluster.propose(1, "x"), 1);

        assertThat(ofNanos(cluster.now() - start)).isEqualTo(ofMillis(181));
        assertThat(cluster.settle().messages(of(Message.Echo.class).negate())).isEqualTo(6);
        assertThat(cluster.members()).allMatch(member -> cluster.syncs(member) == 1);
    }

    @Test
    void aReadAnywhereTakesOneRoundTripAndNoSync() {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(3);
        long start = cluster.now();

        cluster.read(3);
        serve(cluster, 3);

        assertThat(ofNanos(cluster.now() - start)).isEqualTo(ofMillis(180));
        assertThat(cluster.members()).allMatch(member -> cluster.syncs(member) == 0);
    }

    @ParameterizedTest
    @CsvSource({"true, 0", "false, 3"})
    void eachReplicaGetsABodyOnceAndIdsTakeItOffTheLeadersLink(boolean agreeOnIds, int copiesFromLeader) {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(5).tuning(Clusters.tuning(Tuning.MEASURED, agreeOnIds));

        cluster.propose(2, LARGE).settle();

        assertThat(cluster.bytes(from(1)) / SIZE).isEqualTo(copiesFromLeader);
        assertThat(cluster.bytes(ANY) / SIZE).isEqualTo(4);
        assertThat(cluster.applied(5)).contains(LARGE);
    }

    @Test
    void aRequestThatOvertakesItsBodyIsAnsweredWhenTheBodyArrives() {
        CoreCluster<Message, Schedule> cluster = Clusters.led(3).stallDisk(2);
        cluster.hold(of(Message.Spread.class).or(of(Message.Need.class)));
        cluster.propose(2, LARGE).settle();

        cluster.deliver(of(Message.Spread.class)).settle();

        assertThat(cluster.applied(3)).contains(LARGE);
    }

    @Test
    void aBatchThatLostItsSlotGoesAgainWithItsBody() {
        CoreCluster<Message, Schedule> cluster = Clusters.led(3);
        // Nobody but the leader has the body, and asking for it takes longer than filling the slot does.
        cluster.hold(of(Message.Spread.class).or(of(Message.Need.class)).or(to(2)));
        cluster.propose(2, LARGE).settle().crash(2).drop(ANY).release().restart(2);
        cluster.lose(of(Message.Need.class)).linkDelay(1, 2, ofMillis(5)).linkDelay(1, 3, ofMillis(5));

        cluster.propose(1, "behind it").advance(ofSeconds(2));

        assertThat(cluster.events(Events.SLOT_LOST)).isPositive();
        assertThat(cluster.applied(3)).contains(LARGE);
    }

    @Test
    void theSlowPathSendsALargeBodyOnlyInItsFirstStep() {
        CoreCluster<Message, Schedule> cluster = new CoreCluster<>(new QuePaxa(), 3).start();

        cluster.propose(1, LARGE).settle();

        assertThat(cluster.events(Events.SLOW_PATH)).isEqualTo(1);
        assertThat(cluster.bytes(ANY) / SIZE).isEqualTo(2);
    }

    @Test
    void aTakeoverIsOneDecisionOfThreeRoundTrips() {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(3).crash(1);
        long start = cluster.now();

        serve(cluster.propose(2, "x"), 2);

        assertThat(ofNanos(cluster.now() - start)).isEqualTo(ofMillis(3 * 181));
        assertThat(cluster.syncs(3)).isEqualTo(3);
        serve(cluster.propose(2, "y"), 2);
        assertThat(cluster.events(Events.FAST_PATH)).isEqualTo(1);
    }

    @Test
    void aLeaderThatLosesASlotProposesItsBatchesAgainInOrder() {
        CoreCluster<Message, Schedule> cluster = Clusters.led(3).hold(from(1).or(to(1)));
        cluster.propose(1, "a").take(ANY.and(from(1)));
        cluster.propose(1, "b").deliver(from(1)).sync(2).sync(3);
        cluster.hold(of(Message.Recorded.class).and(to(1)));
        cluster.runUntil(() -> cluster.applied(2).contains("b"), ofSeconds(1));

        cluster.catchUp(1, 2, cluster.host(1).prefix() + 1).release().settle();

        List<Batch> last = cluster.log(2).lastEntry().getValue().batches();
        assertThat(last).extracting(batch -> batch.body()[0]).containsExactly((byte) 'a', (byte) 'b');
    }

    private static void assertIdle(CoreCluster<Message, Schedule> cluster) {
        assertThat(cluster.members()).noneMatch(member -> cluster.host(member).hasTimer());
        assertThat(cluster.advance(ofSeconds(60)).sent()).isEmpty();
    }
}
