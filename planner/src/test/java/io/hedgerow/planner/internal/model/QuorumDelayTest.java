package io.hedgerow.planner.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuorumDelayTest {
    @ParameterizedTest
    @CsvSource({"3, -0.56419", "5, -0.29701", "7, -0.20155", "9, -0.15251"})
    void orderStatisticsOfNormalRoundTrips(int nodes, double deviations) {
        assertThat(QuorumDelay.uniform(nodes, new RoundTrip(100, 1)).mean()).isCloseTo(100 + deviations, within(0.01));
    }

    @Test
    void aSilentFollowerCostsOnlyIfItWasInTheQuorum() {
        List<RoundTrip> followers =
                Stream.of(30, 10, 40, 20).map(mean -> new RoundTrip(mean, 0)).toList();
        QuorumDelay delay = QuorumDelay.of(followers, 3, 1);
        assertThat(delay.mean()).isEqualTo(20);
        assertThat(IntStream.range(0, 4).mapToDouble(delay::meanWithout).toArray())
                .containsExactly(20, 30, 20, 30);
        assertThat(QuorumDelay.of(followers, 5, 1).meanWithout(0)).isInfinite();
    }

    @Test
    void theLastFollowerOfThreeNodesSetsTheDelayAlone() {
        assertThat(QuorumDelay.uniform(3, new RoundTrip(100, 1)).meanWithout(0)).isCloseTo(100, within(0.01));
    }

    @Test
    void noRoundTripIsNegative() {
        assertThat(QuorumDelay.uniform(2, new RoundTrip(0, 1)).mean())
                .isCloseTo(1 / Math.sqrt(2 * Math.PI), within(0.01));
    }

    @Test
    void epaxosFastQuorums() {
        assertThat(IntStream.rangeClosed(1, 7).map(EPaxos::fastQuorum).toArray())
                .containsExactly(1, 2, 2, 3, 3, 4, 5);
    }
}
