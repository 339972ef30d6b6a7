package io.hedgerow.internal.epaxos;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.CoreFuzzer;
import io.hedgerow.internal.consensus.QuietProtocolContract;
import io.hedgerow.internal.epaxos.Message.Behind;
import io.hedgerow.internal.epaxos.Message.Commit;
import io.hedgerow.internal.epaxos.Message.PreAccept;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The harness itself fails a script as soon as two members disagree. */
class EPaxosTest extends QuietProtocolContract<Message, LoggedInstances> {
    private static final int KEYED_SEEDS = Integer.getInteger("seeds", 60);

    @Override
    protected EPaxos algorithm() {
        return new EPaxos();
    }

    @Override
    protected List<String> rarePaths() {
        return Stream.of(
                        "slow_path",
                        "validated",
                        "vote_adopted",
                        "awaited_suspects",
                        "no_op.owner_answered",
                        "no_op.too_few_matches",
                        "proposed_again",
                        "proposal_missing",
                        "segment_finished",
                        "forwarded",
                        "cut")
                .map(name -> "epaxos." + name)
                .toList();
    }

    @Override
    protected boolean readsWaitForUnansweredProposals() {
        return false;
    }

    @Test
    void keyedBatchesKeepTheInvariantUnderRandomFaults() {
        long ready = 0;
        for (long seed = 0; seed < KEYED_SEEDS; seed++) {
            var cluster = new CoreFuzzer<>(algorithm())
                    .setUp((fresh, random) -> fresh.commitOutOfOrder(true))
                    .sometimes(EPaxosTest::proposeKeyed)
                    .run(seed);
            new Commits(cluster);
            cluster.advance(ofSeconds(10));
            for (long member : cluster.members()) {
                assertThat(cluster.applied(member))
                        .containsAll(cluster.host(member).readyTexts());
                assertThat(cluster.host(member).instances()).as("seed %d", seed).isEmpty();
                ready += cluster.host(member).readyTexts().size();
            }
        }
        assertThat(ready).isPositive();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5, 7})
    void everyVoterCommitsInOneRoundTripAndThreeSyncsIfNothingConflicts(int voters) {
        var cluster = keyedCluster(voters).linkDelay(ofMillis(5)).syncDelay(ofMillis(1));
        long start = cluster.now();
        for (long member : cluster.members()) cluster.propose(member, "of " + member, key(member));
        cluster.runUntil(
                () -> cluster.members().stream()
                        .allMatch(member -> cluster.host(member).readyTexts().contains("of " + member)),
                ofSeconds(1));
        assertThat(cluster.now() - start).isEqualTo(ofMillis(10 + 3).toNanos());
        assertThat(cluster.events("epaxos.fast_path")).isEqualTo(voters);
    }

    @Test
    void conflictingBatchesTakeASecondRoundTrip() {
        var cluster = keyedCluster(3).linkDelay(ofMillis(5));
        long start = cluster.now();
        for (long member : cluster.members()) cluster.propose(member, "of " + member, key(1));
        cluster.runUntil(() -> cluster.host(2).readyTexts().contains("of 2"), ofSeconds(1));
        // The last 5 ms are the wait for the others' commits.
        assertThat(cluster.now() - start).isEqualTo(ofMillis(10 + 10 + 5).toNanos());
        assertThat(cluster.events("epaxos.slow_path")).isEqualTo(3);
    }

    @Test
    void sevenVotersWithoutAFastQuorumCommitOnTheSlowPath() {
        var cluster = keyedCluster(7).linkDelay(ofMillis(5)).lose(envelope -> envelope.from() > 4);
        cluster.propose(1, "x").runUntil(() -> cluster.host(1).isServed(), ofMillis(31));
        assertThat(cluster.events("epaxos.slow_path")).isOne();
    }

    @Test
    void aDeadOwnersInstanceIsRecoveredWithoutATimeout() {
        var cluster = keyedCluster(5).linkDelay(ofMillis(1));
        cluster.propose(1, "x").advance(ofMillis(1)).crash(1).propose(2, "y");
        cluster.runUntil(() -> cluster.host(2).isServed(), ofMillis(20));
        assertThat(cluster.applied(2)).containsExactly("x", "y");
    }

    @Test
    void anotherVoterCutsIfTheStewardIsSilent() {
        var cluster = keyedCluster(3).lose(envelope -> envelope.from() == 1);
        cluster.propose(2, "x", key(1)).settle();
        assertThat(cluster.log(2)).isEmpty();
        cluster.runUntil(() -> cluster.host(2).isServed(), ofSeconds(1));
    }

    @Test
    void aVoterThatIsFarBehindLeavesWhatOthersHaveLoggedToCatchingUp() {
        var cluster = keyedCluster(3).automaticCatchUp(false).lose(envelope -> envelope.to() == 3);
        for (int batch = 0; batch < 200; batch++) cluster.propose(1, "x").settle();
        cluster.release().resetCounts().propose(1, "x").advance(ofSeconds(10));
        assertThat(cluster.events("epaxos.recovery")).isZero();
        assertThat(cluster.messages(envelope -> envelope.from() == 3)).isLessThan(100);
    }

    @Test
    void aVoterFinishesInstancesItselfIfTheOneThatHadLoggedThemDies() {
        var cluster = keyedCluster(3).automaticCatchUp(false).lose(envelope -> envelope.is(Commit.class));
        cluster.propose(1, "x").runUntil(() -> cluster.sentBy(1, Behind.class).size() == 1, ofSeconds(1));
        cluster.settle().release().crash(1).advance(ofSeconds(2));
        assertThat(cluster.applied(2)).containsExactly("x");
    }

    @Test
    void aReadDoesNotWaitForAnInstanceThatItsOwnerHasYetToSync() {
        var cluster = keyedCluster(3).syncDelay(1, ofSeconds(2)).lose(envelope -> envelope.between(3, 2));
        long read = cluster.propose(1, "x").read(2);
        cluster.runUntil(() -> cluster.host(2).canRead(read), ofMillis(1));
        cluster.release().runUntil(() -> cluster.host(1).isServed(), ofSeconds(10));
        assertThat(cluster.events("epaxos.proposed_again")).isZero();
    }

    @Test
    void aReadOnAnOwnerSeesItsWriteThatTheOthersCommittedWithoutIt() {
        var cluster = keyedCluster(3).automaticCatchUp(false).lose(envelope -> envelope.to() == 1);
        cluster.propose(1, "x").runUntil(() -> cluster.applied(2).contains("x"), ofSeconds(3));
        long read = cluster.release().read(1);
        assertThat(cluster.settle().host(1).canRead(read)).isFalse();
        cluster.automaticCatchUp(true).runUntil(() -> cluster.host(1).canRead(read), ofSeconds(1));
        assertThat(cluster.applied(1)).containsExactly("x");
    }

    @Test
    void anotherOriginsBatchConflictsWithEverything() {
        var cluster = keyedCluster(3);
        cluster.on(1, core -> core.propose(cluster.batch(2, "x"), key(1))).sync(1);
        assertThat(cluster.sentBy(1, PreAccept.class))
                .singleElement()
                .matches(begun -> begun.proposal().footprint().isAll());
    }

    private CoreCluster<Message, LoggedInstances> keyedCluster(int voters) {
        return new CoreCluster<>(algorithm(), voters).commitOutOfOrder(true).start();
    }

    private static void proposeKeyed(CoreCluster<Message, LoggedInstances> cluster, RandomGenerator random) {
        for (int left = random.nextInt(12); left > 0; left--) {
            long member = 1 + random.nextInt(cluster.members().size());
            if (!cluster.host(member).isUp() || !cluster.host(member).isVoter()) continue;
            cluster.propose(member, "keyed " + random.nextLong(), key(random.nextInt(4)));
            cluster.deliver(envelope -> random.nextInt(3) == 0)
                    .sync(1 + random.nextInt(cluster.members().size()));
        }
    }

    private static Buckets key(long key) {
        return Buckets.ofKeys(List.of(key));
    }
}
