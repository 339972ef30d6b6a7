package io.hedgerow.internal.epaxos;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.epaxos.Message.About;
import io.hedgerow.internal.epaxos.Message.Accept;
import io.hedgerow.internal.epaxos.Message.Ask;
import io.hedgerow.internal.epaxos.Message.Commit;
import io.hedgerow.internal.epaxos.Message.PreAccept;
import io.hedgerow.internal.epaxos.Message.PreAccepted;
import io.hedgerow.internal.epaxos.Message.Promise;
import io.hedgerow.internal.epaxos.Message.Recover;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One script for each way to get EPaxos wrong. Each asserts the right outcome, and fails if its mistake is made: the
 * simulator's broken rules hold the edits. The harness fails a script as soon as two logs differ.
 *
 * <p>Only the messages that a script allows arrive. Unless it says otherwise, x and y conflict.
 */
class MistakesTest {
    private static final Buckets KEY = Buckets.ofKeys(List.of(1L));
    private static final Buckets OTHER_KEY = Buckets.ofKeys(List.of(2L));
    private static final long A = 1;
    private static final long B = 2;
    private static final long C = 3;
    private static final long D = 4;
    private static final long E = 5;

    private CoreCluster<Message, LoggedInstances> cluster;
    private Predicate<Envelope<Message>> allowed = envelope -> false;

    @AfterEach
    void theCommitsAgreeAndCoverEachOther() {
        new Commits(cluster);
    }

    /** Had B forgotten y, x would commit fast. D's suspicion of y would then pass for proof that it had not. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNoOpGoesOnCountingAsAConflict(boolean logged) {
        start(5).prefer(B);
        InstanceId y = propose(B, "y", KEY, among(B, D).and(is(PreAccept.class)));
        allow(among(A, B, C).and(about(y)).and(is(Commit.class).negate()));
        cluster.crash(B).restart(B).settle();
        assertThat(commits().isNoOp(y)).isTrue();
        if (logged) {
            allow(among(B, C, E)
                    .and(about(new InstanceId(y.row(), 2)))
                    .and(is(Commit.class).negate()));
            cluster.on(B, core -> core.reachabilityChanged(C)).on(B, core -> core.reachabilityChanged(E));
            assertThat(cluster.settle().host(B).agreed().contains(y)).isTrue();
        }

        InstanceId x = propose(
                A,
                "x",
                KEY,
                among(A, B, C).and(about(firstOf(A))).and(is(Commit.class).negate()));
        assertThat(commits().isNoOp(x)).isFalse();
        allow(among(C, D, E).and(about(x)));
        cluster.crash(A).crash(B).advance(ofSeconds(3));
        assertAllEndWith("x");
    }

    /** The cycle is x, z, y, so x does not cover y. A has logged y alone, and so cannot see that y covers x. */
    @Test
    void aLoggedInstanceDoesNotObjectToTheRestOfItsSegment() {
        start(3);
        InstanceId y = propose(A, "y", Buckets.ALL, envelope -> false);
        InstanceId z = propose(B, "z", Buckets.ALL, among(B, C).and(is(PreAccept.class)));
        InstanceId x =
                propose(C, "x", Buckets.ALL, among(B, C).and(is(Commit.class).negate()));
        allow(among(A, B)
                .or(envelope -> envelope.to() == C && envelope.is(Commit.class))
                .or(is(Ask.class)));
        allowed = allowed.and(envelope ->
                !(envelope.message() instanceof About about && about.id().equals(x)));
        cluster.on(A, core -> core.reachabilityChanged(B))
                .on(B, core -> core.reachabilityChanged(A))
                .settle();
        assertThat(cluster.applied(C)).containsExactly("y", "z", "x");
        assertThat(commits().covers(x, z)).isTrue();
        assertThat(commits().covers(x, y)).isFalse();

        allow(among(A, B));
        cluster.catchUp(A, C, 1).crash(C).settle();
        assertThat(cluster.events("epaxos.validated")).isPositive();
        assertAllEndWith("y", "z", "x");
    }

    /** A's vote at ballot zero is stale, however high a ballot A promises afterwards. */
    @Test
    void aPromiseDoesNotRaiseTheBallotOfAVote() {
        start(3);
        propose(B, "y", KEY, envelope -> false);
        InstanceId x = propose(A, "x", KEY, among(A, B).and(is(PreAccept.class).or(is(PreAccepted.class))));
        allow(among(B, C).and(about(x)).and(is(Commit.class).negate()));
        cluster.runUntil(() -> commits().has(x), ofSeconds(3));
        assertThat(commits().isNoOp(x)).isTrue();

        allow(among(A, C).and(envelope -> !(envelope.from() == C && envelope.is(Recover.class))));
        cluster.crash(B).crash(A).restart(A).advance(ofSeconds(10));
        assertThat(cluster.host(A).agreed().contains(x)).isTrue();
        assertAllEndWith();
    }

    /** Only B has matched x, and y has committed fast without covering it. C and D know that, or only suspect it. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRecoveryValidatesAgainstCommittedAndOpenInstances(boolean yIsKnownCommitted) {
        start(5);
        InstanceId x = propose(A, "x", KEY, among(A, B).and(is(PreAccept.class)));
        propose(E, "y", KEY, among(C, D, E).and(envelope -> yIsKnownCommitted || !envelope.is(Commit.class)));
        assertThat(cluster.host(E).readyTexts()).containsExactly("y");

        allow(among(B, C, D).and(about(x)));
        cluster.crash(A).crash(E).settle();
        assertThat(commits().isNoOp(x)).isTrue();
        assertAllEndWith("y");
    }

    /** C and D know x only from its validation, which has found nothing against it, when y reaches them. */
    @Test
    void aValidatedInstanceCountsAsAConflict() {
        start(5);
        InstanceId x = propose(A, "x", KEY, among(A, B).and(is(PreAccept.class)));
        allow(among(B, C, D).and(is(Accept.class).negate()));
        cluster.hold(is(Accept.class).and(about(x))).crash(A).settle();
        assertThat(cluster.events("epaxos.validated")).isOne();

        InstanceId y = propose(E, "y", KEY, among(C, D, E).and(about(firstOf(E))));
        assertThat(commits().covers(y, x)).isTrue();
        assertAllEndWith("x", "y");
    }

    @Test
    void aRecoveryKeepsAFastCommitThatOnlyTheOwnerKnewOf() {
        start(3).prefer(C);
        propose(A, "x", KEY, among(A, B).and(is(Commit.class).negate()));
        assertThat(cluster.host(A).readyTexts()).containsExactly("x");
        cluster.crash(A);
        assertAllEndWith("x");
    }

    /** Each instance is a suspect of the other, and both owners are dead. */
    @Test
    void twoRecoveriesDoNotWaitForEachOther() {
        start(5);
        InstanceId x = propose(A, "x", KEY, among(A, C));
        InstanceId y = propose(B, "y", KEY, among(B, D));
        allow(envelope -> true);
        cluster.burst(() -> cluster.crash(A).crash(B)).propose(E, "z");
        assertAllEndWith("z");
        assertThat(List.of(x, y)).anyMatch(commits()::isNoOp);
    }

    /** A has told C that x did not commit fast, when B's match arrives. */
    @Test
    void anOwnerThatHasPromisedDoesNotCommitFast() {
        start(3).hold(is(PreAccepted.class).and(envelope -> envelope.between(B, A)));
        InstanceId x = propose(A, "x", KEY, is(PreAccept.class).or(among(A, B)));
        List<Envelope<Message>> match = cluster.take(envelope -> true);
        allow(among(A, C).and(is(Recover.class).or(is(Promise.class))));
        cluster.hold(is(Accept.class));
        cluster.runUntil(() -> cluster.events("epaxos.no_op.owner_answered") > 0, ofSeconds(3));

        cluster.deliver(match).settle();
        assertThat(cluster.host(A).readyTexts()).isEmpty();
        assertAllEndWith("x");
        assertThat(commits().isNoOp(x)).isTrue();
    }

    @Test
    void aFastCommitIsNotUsedBeforeItIsDurable() {
        start(3).hold(is(PreAccepted.class));
        InstanceId x =
                propose(A, "x", Buckets.ALL, among(A, B).and(is(Commit.class).negate()));
        cluster.stallDisk(A).deliver(is(PreAccepted.class)).settle();
        assertThat(cluster.events("epaxos.fast_path")).isOne();
        assertThat(cluster.applied(A)).isEmpty();

        allow(among(A, C));
        cluster.crash(A).resumeDisk(A).restart(A).settle();
        assertThat(commits().isNoOp(x)).isTrue();
        assertAllEndWith();
    }

    /** C has missed y, which B holds only in its log by the time x arrives. */
    @Test
    void aLoggedInstanceGoesOnCountingAsAConflict() {
        start(3);
        InstanceId y = propose(A, "y", KEY, among(A, B));
        assertThat(cluster.applied(B)).containsExactly("y");
        assertThat(cluster.host(B).instances()).isEmpty();

        InstanceId x = propose(C, "x", KEY, among(B, C));
        assertThat(commits().covers(x, y)).isTrue();
        assertThat(cluster.host(C).readyTexts()).isEmpty();
        assertAllEndWith("y", "x");
    }

    /** Here x and y commute, and each is ready at its owner before the other. */
    @Test
    void instancesAreLoggedOnlyWithABarrier() {
        start(3).prefer(C);
        propose(B, "y", OTHER_KEY, among(B, C).and(is(Commit.class).negate()));
        propose(A, "x", KEY, among(A, C).and(is(Commit.class).negate()));
        assertThat(cluster.host(A).readyTexts()).containsExactly("x");
        assertThat(cluster.host(B).readyTexts()).containsExactly("y");
        assertThat(cluster.members()).allMatch(member -> cluster.log(member).isEmpty());

        cluster.heal().automaticCatchUp(true).advance(ofSeconds(5));
        assertThat(cluster.applied(A)).containsExactlyInAnyOrder("x", "y").isEqualTo(cluster.applied(B));
    }

    /** Each instance covers some that began after it, and those cover later ones still. */
    @Test
    void instancesBecomeReadyUnderSteadyConflict() {
        start(3).release().linkDelay(ofMillis(5));
        for (int millis = 0; millis < 200; millis++) {
            for (long member : cluster.members()) cluster.propose(member, "x");
            cluster.advance(ofMillis(1));
        }
        assertThat(cluster.applied(A)).hasSizeGreaterThan(400);
    }

    private CoreCluster<Message, LoggedInstances> start(int voters) {
        cluster = new CoreCluster<>(new EPaxos(), voters)
                .commitOutOfOrder(true)
                .automaticCatchUp(false)
                .lose(envelope -> !allowed.test(envelope));
        return cluster.start();
    }

    /** Begins the member's first instance, and lets it get as far as these messages take it. */
    private InstanceId propose(long member, String text, Buckets footprint, Predicate<Envelope<Message>> messages) {
        allow(messages);
        cluster.propose(member, text, footprint).settle();
        return firstOf(member);
    }

    private void allow(Predicate<Envelope<Message>> messages) {
        allowed = messages;
    }

    private Commits commits() {
        return new Commits(cluster);
    }

    /** Mends the network, but fetches no log: the running members must work the outcome out by themselves. */
    private void assertAllEndWith(String... texts) {
        cluster.heal().advance(ofSeconds(10)).automaticCatchUp(true).advance(ofSeconds(1));
        for (long member : cluster.members()) {
            if (cluster.host(member).isUp()) assertThat(cluster.applied(member)).containsExactly(texts);
        }
    }

    private static InstanceId firstOf(long owner) {
        return new InstanceId((int) owner - 1, 1);
    }

    private static Predicate<Envelope<Message>> among(Long... members) {
        return envelope -> List.of(members).containsAll(List.of(envelope.from(), envelope.to()));
    }

    private static Predicate<Envelope<Message>> is(Class<? extends Message> kind) {
        return envelope -> envelope.is(kind);
    }

    /** Passes every message that is not about another instance. */
    private static Predicate<Envelope<Message>> about(InstanceId id) {
        return envelope ->
                !(envelope.message() instanceof About about) || about.id().equals(id);
    }
}
