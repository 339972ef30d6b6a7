package io.hedgerow.internal.rabia;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.rabia.Message.Decided;
import io.hedgerow.internal.rabia.Message.Offer;
import io.hedgerow.internal.rabia.Message.Proposal;
import io.hedgerow.internal.rabia.Message.State;
import io.hedgerow.internal.rabia.Message.Step;
import io.hedgerow.internal.rabia.Message.Vote;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Ways to get Rabia wrong, each played message by message on three voters. The harness itself fails a script as soon as
 * two members disagree.
 */
class RabiaMistakesTest {
    private CoreCluster<Message, FixedVoters> cluster;
    private long slot;
    private Batch x;

    @Test
    void aMessageThatWasNotSyncedNeverLeft() {
        propose(true);
        hear(1, Proposal.class, 1, 2);
        hear(3, Proposal.class, 2, 3);
        deliver(2, Proposal.class, 2, 3);
        hear(3, State.class, 2, 3);

        cluster.crash(2).restart(2);
        hear(2, Proposal.class, 1, 2);
        hear(1, State.class, 1, 2);

        assertThat(cluster.sentBy(2, State.class)).containsExactly(new State(slot, 1, null));
        assertThat(cluster.sentBy(1, Vote.class)).containsExactly(new Vote(slot, 1, null, true));
        assertThat(cluster.sentBy(3, Vote.class)).isEmpty();
        assertEndsWithBothBatches();
    }

    @Test
    void aVoterCopiesNothingInARoundInWhichItHasSpoken() {
        splitTheStates(true);
        cluster.drop(envelope -> envelope.between(2, 2));
        hear(2, State.class, 1);

        assertThat(cluster.sentBy(2, State.class)).containsExactly(new State(slot, 1, x.id()));
        assertEndsWithBothBatches();
    }

    @Test
    void aVoterThatJumpsAheadLeavesItsOwnStateBehind() {
        splitTheStates(true);
        hear(3, State.class, 2, 3);
        hear(1, Vote.class, 3);

        assertThat(cluster.sentBy(1, Vote.class)).containsExactly(new Vote(slot, 1, x.id(), true));
        assertEndsWithBothBatches();
    }

    @Test
    void aDefiniteVoteBesideAnUnsureOneDecidesNothing() {
        splitTheStates(false);
        hear(3, State.class, 2, 3);
        hear(2, State.class, 1, 2);
        hear(1, State.class, 1, 2);
        hear(3, Vote.class, 2, 3);
        cluster.isolate(3).runUntil(() -> cluster.host(1).prefix() >= slot, ofSeconds(1));

        assertThat(cluster.log(1)).doesNotContainKey(slot);
        assertThat(cluster.host(3).prefix()).isLessThan(slot);
        assertEndsWithBothBatches();
    }

    @Test
    void aDefiniteVoteOutranksTheCoin() {
        decideOnVoter3Alone();
        cluster.isolate(3);
        hear(1, Vote.class, 1, 2);
        hear(2, Vote.class, 1, 2);
        cluster.settle();

        assertThat(cluster.log(1).get(slot).batches()).containsExactly(x);
    }

    @Test
    void votersLeftInDifferentRoundsGoOnTogether() {
        splitTheStates(true);
        hear(3, State.class, 2, 3);
        cluster.drop(envelope -> !envelope.isLocal()).crash(2);

        cluster.runUntil(() -> cluster.applied(1).size() == 2, ofSeconds(1));
    }

    @Test
    void aVoterThatDecidesTellsThoseItLeavesWithoutAQuorum() {
        decideOnVoter3Alone();
        cluster.crash(2).drop(envelope -> !envelope.is(Decided.class) && !envelope.isLocal());
        cluster.automaticCatchUp(false).settle();

        assertThat(cluster.log(1).get(slot).batches()).containsExactly(x);
    }

    @Test
    void aProposedBodyStaysOnDiskThroughTheLaterRounds() {
        start(true);
        x = cluster.batch(2, "x".repeat(10_000));
        cluster.isolate(1).propose(2, x).hold(envelope -> envelope.is(Vote.class));
        cluster.settle().drop(envelope -> true).crash(2).crash(3);

        cluster.heal().restart(3).runUntil(() -> cluster.host(1).prefix() == slot, ofSeconds(2));
        assertThat(cluster.log(1).get(slot).batches()).containsExactly(x);
    }

    @Test
    void survivorsWhoRememberOnlyUnsureVotesKnowWhichBatchTheCoinChose() {
        splitTheStates(true);
        hear(2, State.class, 1, 2);
        hear(1, State.class, 1, 2);
        cluster.crash(1).crash(2).crash(3).drop(envelope -> true).restart(1).restart(2);

        cluster.runUntil(() -> cluster.host(1).prefix() >= slot, ofSeconds(1));
        assertThat(cluster.log(1).get(slot).batches()).containsExactly(x);
    }

    @Test
    void aBatchThatItsRestartedOriginHasOvertakenDoesNotBlockABareQuorum() {
        Batch stale = new Batch(new BatchId(3, 1, 1), new byte[1]);
        Batch fresh = new Batch(new BatchId(3, 2, 1), "fresh".getBytes(StandardCharsets.UTF_8));
        BiPredicate<Long, BatchId> overtaken =
                (member, id) -> id.equals(stale.id()) && cluster.applied(member).contains("fresh");
        cluster = new CoreCluster<>(rabiaWhere(overtaken), 3).start();
        cluster.propose(3, stale).deliver(3, 1).crash(3).drop(envelope -> true).isolate(1);
        cluster.restart(3).propose(3, fresh).settle().crash(3).heal().catchUp(1, 2);

        cluster.linkDelay(ofMillis(1)).propose(2, "y").advance(ofSeconds(1));
        assertThat(cluster.applied(1)).containsExactly("fresh", "y");
    }

    @Test
    void theLostOfferOfAVoterThatAlwaysLagsIsRepeated() {
        start(true);
        cluster.stallDisk(3).propose(3, "x").drop(envelope -> envelope.is(Offer.class));
        for (int tick = 0; tick < 10; tick++) cluster.propose(1, "other").advance(ofMillis(50));

        assertThat(cluster.applied(1)).contains("x");
    }

    /** Starts at a slot whose first coin shows 1, or one whose first coin shows 0. */
    private void start(boolean coinShowsOne) {
        Coin coin = new Coin(List.of(1L, 2L, 3L));
        slot = LongStream.iterate(1, next -> next + 1)
                .filter(candidate -> coin.showsOne(candidate, 1) == coinShowsOne)
                .findFirst()
                .orElseThrow();
        cluster = new CoreCluster<>(new Rabia(), 3, 0, slot, 1).start();
    }

    /** Voters 2 and 3 propose x, and voter 1 proposes y. */
    private void propose(boolean coinShowsOne) {
        start(coinShowsOne);
        x = cluster.batch(2, "x");
        cluster.propose(1, "y").propose(2, x).deliver(2, 3).sync(1).sync(2).sync(3);
    }

    /** Voters 2 and 3 have the state 1, and voter 1 has 0. */
    private void splitTheStates(boolean coinShowsOne) {
        propose(coinShowsOne);
        hear(1, Proposal.class, 1, 2);
        hear(2, Proposal.class, 2, 3);
        hear(3, Proposal.class, 2, 3);
    }

    /** Voters 2 and 3 vote 1, voter 1 is unsure, and the coin would show 0. */
    private void decideOnVoter3Alone() {
        splitTheStates(false);
        hear(1, State.class, 1, 2);
        hear(2, State.class, 2, 3);
        hear(3, State.class, 2, 3);
        hear(3, Vote.class, 2, 3);
        assertThat(cluster.log(3).get(slot).batches()).containsExactly(x);
    }

    private void hear(long voter, Class<? extends Step> kind, long... senders) {
        deliver(voter, kind, senders);
        cluster.sync(voter);
    }

    private void deliver(long voter, Class<? extends Step> kind, long... senders) {
        cluster.deliver(envelope ->
                envelope.is(kind) && LongStream.of(senders).anyMatch(sender -> envelope.between(sender, voter)));
    }

    private void assertEndsWithBothBatches() {
        cluster.heal().advance(ofSeconds(2));
        for (long member : cluster.members())
            assertThat(cluster.applied(member)).containsExactlyInAnyOrder("x", "y");
    }

    /** The harness keeps no history, so this answers {@link Host#hasTakenEffect} in its place. */
    @SuppressWarnings("unchecked")
    private static Algorithm<Message, FixedVoters> rabiaWhere(BiPredicate<Long, BatchId> hasTakenEffect) {
        Rabia rabia = new Rabia();
        return proxy(Algorithm.class, (algorithm, method, arguments) -> {
            if (!method.getName().equals("start")) return method.invoke(rabia, arguments);
            Host<Message> real = (Host<Message>) arguments[1];
            InvocationHandler host = (self, asked, given) -> asked.getName().equals("hasTakenEffect")
                    ? hasTakenEffect.test(real.self(), (BatchId) given[0])
                    : asked.invoke(real, given);
            return rabia.start((FixedVoters) arguments[0], proxy(Host.class, host));
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
