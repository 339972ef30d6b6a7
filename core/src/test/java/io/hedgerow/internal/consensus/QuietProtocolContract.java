package io.hedgerow.internal.consensus;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.MalformedException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What is asked of a protocol with fixed voters and no heartbeats, whatever its messages are. */
public abstract class QuietProtocolContract<M, A extends Agreed> {
    private static final int SEEDS = Integer.getInteger("seeds", 150);
    private static final long FIRST_SEED = Long.getLong("firstSeed", 0);

    protected abstract Algorithm<M, A> algorithm();

    /** The events that the random runs must reach, for their silence to mean something. */
    protected abstract List<String> rarePaths();

    /** Asks one member to make another the leader. */
    protected void transfer(CoreCluster<M, A> cluster, long asked, long target) {
        cluster.on(asked, core -> core.transferLeadership(target));
    }

    /** Whether a voter tells a reader of its own proposals that no other voter has answered yet. */
    protected boolean readsWaitForUnansweredProposals() {
        return true;
    }

    /** A cluster in which every voter has had a batch decided, the first of them before the rest. */
    protected CoreCluster<M, A> warmCluster(int voters) {
        CoreCluster<M, A> cluster = new CoreCluster<>(algorithm(), voters).start();
        for (long member : cluster.members()) cluster.propose(member, "warm").settle();
        return cluster.advance(ofMillis(100)).resetCounts();
    }

    /** What a member has applied since {@link #warmCluster}. */
    protected List<String> applied(CoreCluster<M, A> cluster, long member) {
        return cluster.applied(member).stream()
                .filter(text -> !text.equals("warm"))
                .toList();
    }

    /** Mends everything, and demands that all running members end with exactly these batches. */
    protected void assertAllEndWith(CoreCluster<M, A> cluster, String... texts) {
        cluster.heal().automaticCatchUp(true).advance(ofSeconds(10));
        for (long member : cluster.members()) {
            if (cluster.host(member).isUp())
                assertThat(applied(cluster, member)).containsExactly(texts);
        }
    }

    /** A batch that fills a value, and whose text is its letter repeated. */
    protected static String large(String letter) {
        return letter.repeat(Value.FULL_BYTES);
    }

    @Test
    void staysSafeUnderRandomFaultsThenServesAndFallsSilent() {
        Set<String> reached = new TreeSet<>();
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            CoreCluster<M, A> cluster = new CoreFuzzer<>(algorithm())
                    .setUp((fresh, random) -> fresh.commitOutOfOrder(random.nextBoolean()))
                    .run(seed);
            cluster.heal().advance(ofSeconds(10)).resetCounts().advance(ofSeconds(5));
            assertThat(cluster.sent()).as("seed %d", seed).isEmpty();
            for (long member : cluster.members()) {
                assertThat(cluster.host(member).hasTimer()).as("seed %d", seed).isFalse();
                reached.addAll(cluster.host(member).events().keySet());
            }
        }
        assertThat(reached).containsAll(rarePaths());
    }

    @Test
    void aGroupThatIsNeverUsedDoesNothing() {
        CoreCluster<M, A> cluster = new CoreCluster<>(algorithm(), 3, 1, 1, 1).start();
        cluster.crash(1).advance(ofSeconds(5)).restart(1).advance(ofSeconds(5));
        assertThat(cluster.sent()).isEmpty();
        assertThat(cluster.members()).noneMatch(member -> cluster.host(member).hasTimer() || cluster.syncs(member) > 0);
    }

    @Test
    void aReadTakesOneRoundTripAndNoSync() {
        CoreCluster<M, A> cluster = warmCluster(3).linkDelay(ofMillis(5));
        long start = cluster.now();
        long read = cluster.read(2);
        cluster.runUntil(() -> cluster.host(2).canRead(read), ofSeconds(1));
        assertThat(cluster.now() - start).isEqualTo(ofMillis(10).toNanos());
        assertThat(cluster.members()).allMatch(member -> cluster.syncs(member) == 0);
    }

    @Test
    void aReadSeesAWriteThatOnlyItsDeadProposerKnewToBeDecided() {
        CoreCluster<M, A> cluster = warmCluster(3).linkDelay(ofMillis(5)).lose(envelope -> envelope.between(1, 3));
        cluster.propose(1, "x").runUntil(() -> cluster.host(1).isServed(), ofSeconds(1));
        long read = cluster.drop(envelope -> true).crash(1).read(3);
        cluster.runUntil(() -> cluster.host(3).canRead(read), ofSeconds(5));
        assertThat(applied(cluster, 3)).containsExactly("x");
    }

    @Test
    void aReadEndsThoughTheOnlyHolderOfItsSlotHasDied() {
        CoreCluster<M, A> cluster = warmCluster(3);
        for (int i = 0; i < 3; i++) cluster.propose(1, "lost").drop(envelope -> true);
        long read = cluster.read(3);
        cluster.deliver(3, 1).deliver(1, 3).crash(1);
        assertThat(cluster.host(3).canRead(read)).isNotEqualTo(readsWaitForUnansweredProposals());
        cluster.runUntil(() -> cluster.host(3).canRead(read), ofSeconds(5));
        assertThat(applied(cluster, 3)).isEmpty();
    }

    @Test
    void anAnswerToAReadBeforeARestartServesNoLaterRead() {
        CoreCluster<M, A> cluster = warmCluster(3);
        cluster.read(3);
        List<Envelope<M>> answers = cluster.deliver(3, 2).take(envelope -> true);
        cluster.crash(3).propose(1, "x").runUntil(() -> cluster.host(1).isServed(), ofSeconds(5));
        long read = cluster.restart(3).read(3);
        cluster.deliver(answers);
        assertThat(cluster.host(3).canRead(read)).isFalse();
        cluster.runUntil(() -> cluster.host(3).canRead(read), ofSeconds(5));
        assertThat(applied(cluster, 3)).containsExactly("x");
    }

    @Test
    void oneOriginsBatchesStayInOrderAndCrossEachLinkOnce() {
        CoreCluster<M, A> cluster = warmCluster(3).linkDelay(ofMillis(2)).syncDelay(ofMillis(1));
        List<String> texts =
                IntStream.range(0, 100).mapToObj(i -> i + "x".repeat(10_000)).toList();
        for (String text : texts) cluster.propose(2, text).advance(Duration.ofNanos(300_000));
        assertAllEndWith(cluster, texts.toArray(String[]::new));
        for (long from : cluster.members()) {
            for (long to : cluster.members()) {
                assertThat(cluster.bytes(envelope -> envelope.between(from, to)))
                        .isLessThan(100 * 10_200);
            }
        }
    }

    @Test
    void aKilledMemberCostsFarLessThanATimeout() {
        for (long victim = 1; victim <= 3; victim++) {
            CoreCluster<M, A> cluster = warmCluster(3).linkDelay(ofMillis(1)).syncDelay(ofMillis(1));
            long survivor = victim % 3 + 1;
            cluster.crash(victim).propose(survivor, "x").propose(survivor, "y");
            cluster.runUntil(() -> cluster.host(survivor).isServed(), ofMillis(100));
        }
    }

    @Test
    void aMemberThatIsReachableButSilentIsWorkedAround() {
        CoreCluster<M, A> cluster = warmCluster(3).automaticCatchUp(false).lose(envelope -> envelope.from() == 1);
        cluster.propose(2, "x").propose(2, "y").runUntil(() -> cluster.host(2).isServed(), ofMillis(1500));
        cluster.propose(2, "z").runUntil(() -> cluster.host(2).isServed(), ofMillis(10));
    }

    @Test
    void everyoneIsServedThroughTheOnlyMemberThatReachesAMajority() {
        for (long hub = 1; hub <= 5; hub += 2) {
            CoreCluster<M, A> cluster = warmCluster(5).linkDelay(ofMillis(1));
            for (long one : cluster.members()) {
                for (long other : cluster.members()) {
                    if (one != hub && other != hub) cluster.disconnect(one, other);
                }
            }
            for (int round = 0; round < 5; round++) {
                for (long member : cluster.members())
                    cluster.propose(member, "x").read(member);
                cluster.runUntil(
                        () -> cluster.members().stream()
                                .allMatch(member -> cluster.host(member).isServed()),
                        ofSeconds(round == 0 ? 5 : 2));
            }
        }
    }

    @Test
    void aBrokenLinkDoesNotHoldUpTheMemberThatReachesBothItsEnds() {
        CoreCluster<M, A> cluster = warmCluster(3).linkDelay(ofMillis(1)).disconnect(1, 3);
        assertServedPromptlyAmidLoad(cluster, 2);
        cluster.runUntil(() -> cluster.host(1).isServed() && cluster.host(3).isServed(), ofSeconds(3));
    }

    @Test
    void aMemberThatHearsNothingDoesNotHoldUpTheOthers() {
        assertServedPromptlyAmidLoad(
                warmCluster(3).linkDelay(ofMillis(1)).cut(1, 3).cut(2, 3), 2);
    }

    /** All members propose for ten seconds. After the first three, nineteen in twenty of one's batches take 20 ms. */
    private void assertServedPromptlyAmidLoad(CoreCluster<M, A> cluster, long watched) {
        int late = 0;
        for (int tick = 0; tick < 500; tick++) {
            for (long member : cluster.members()) cluster.propose(member, "x");
            cluster.advance(ofMillis(20));
            if (tick >= 150 && !cluster.host(watched).isServed()) late++;
        }
        assertThat(late).isLessThan(350 / 20);
    }

    @Test
    void writesEndEvenIfEverySyncTakesLongerThanTheTimeout() {
        CoreCluster<M, A> cluster =
                new CoreCluster<>(algorithm(), 3).syncDelay(ofMillis(1200)).start();
        for (long member : cluster.members()) cluster.propose(member, "x");
        cluster.runUntil(
                () -> cluster.members().stream()
                        .allMatch(member -> cluster.host(member).isServed()),
                ofSeconds(60));
    }

    @Test
    void aTransferIsSeenByEveryoneLearnersIncluded() {
        CoreCluster<M, A> cluster = new CoreCluster<>(algorithm(), 3, 1, 1, 1).start();
        transfer(cluster.propose(1, "x").settle(), 2, 3);
        cluster.advance(ofSeconds(1));
        assertThat(cluster.members()).allMatch(member -> cluster.leader(member) == 3);
    }

    @Test
    void anUnknownOrTruncatedMessageIsMalformed() {
        for (byte[] bytes : List.of(new byte[] {99}, new byte[] {1, 5}, new byte[0])) {
            assertThatThrownBy(() -> algorithm().read(new Decoder(bytes))).isInstanceOf(MalformedException.class);
        }
    }
}
