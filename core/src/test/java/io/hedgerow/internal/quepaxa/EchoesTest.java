package io.hedgerow.internal.quepaxa;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import java.time.Duration;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Followers that are far away learn a decision from each other. Member 1 leads. */
class EchoesTest {
    private static final Predicate<Envelope<Message>> NEWS = Clusters.of(Message.Decided.class);

    @ParameterizedTest
    @CsvSource({"3, 181", "5, 271", "7, 271", "9, 361"})
    void aWriteAtAFollowerNeedNotWaitForTheLeadersWord(int voters, int millis) {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(voters);
        long start = cluster.now();
        Clusters.serve(cluster.propose(2, "x"), 2);
        assertThat(Duration.ofNanos(cluster.now() - start)).isEqualTo(Duration.ofMillis(millis));
    }

    @Test
    void nearMembersSendNone() {
        CoreCluster<Message, Schedule> cluster = Clusters.lan(5).propose(2, "x").settle();
        assertThat(cluster.applied(5)).contains("x");
        assertThat(cluster.messages(Clusters.of(Message.Echo.class))).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void aRecordCountsOnlyOnceItIsDurable(long stalled) {
        CoreCluster<Message, Schedule> cluster = Clusters.wan(3).automaticCatchUp(false);
        cluster.stallDisk(3).stallDisk(stalled).propose(1, "x").advance(Duration.ofMillis(170));
        assertThat(cluster.applied(2)).doesNotContain("x");

        cluster.resumeDisk(stalled).hold(NEWS).advance(Duration.ofMillis(95));
        assertThat(cluster.applied(2)).contains("x");
    }

    @Test
    void aRepeatedEchoCountsOnce() {
        CoreCluster<Message, Schedule> cluster =
                Clusters.wan(5).stallDisk(3).stallDisk(4).stallDisk(5);
        cluster.propose(1, "x").advance(Duration.ofMillis(50));
        cluster.repeat(Clusters.of(Message.Echo.class)).advance(Duration.ofMillis(150));
        assertThat(cluster.messages(Clusters.of(Message.Echo.class).and(Clusters.to(2))))
                .isPositive();
        assertThat(cluster.applied(2)).doesNotContain("x");
    }

    @Test
    void aRecorderThatHeardAnotherProposerFirstStaysSilent() {
        CoreCluster<Message, Schedule> cluster =
                Clusters.wan(3).hold(Clusters.from(1).or(Clusters.to(1)));
        cluster.propose(1, "x").propose(2, "y");
        cluster.runUntil(() -> !cluster.host(3).slots().isEmpty(), Duration.ofSeconds(5));
        cluster.resetCounts().deliver(Clusters.from(1)).advance(Duration.ofMillis(5));
        assertThat(cluster.messages(Clusters.of(Message.Recorded.class).and(Clusters.to(1))))
                .isPositive();
        assertThat(cluster.messages(Clusters.of(Message.Echo.class))).isZero();
    }
}
