package io.hedgerow.lab.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.api.Test;

class LoadHistoryTest {
    private static final long MS = 1_000_000;

    private final LoadHistory history = new LoadHistory();

    @Test
    void latencyBelongsToWhenACommandWasDueAndThroughputToWhenItEnded() {
        history.offered(0, 3);
        history.acknowledged(3, 50 * MS, 250 * MS);
        assertThat(history.latencyMillis(0, 1, 50)).isCloseTo(200, withinPercentage(1));
        assertThat(history.latencyMillis(2, 3, 50)).isNaN();
        assertThat(history.completedPerSecond(0, 2)).isZero();
        assertThat(history.completedPerSecond(2, 3)).isEqualTo(30);
    }

    @Test
    void unansweredCommandsCountAsInfinitelySlow() {
        history.offered(0, 10);
        history.acknowledged(3, 0, MS);
        history.acknowledged(3, 0, 20 * MS);
        assertThat(history.unanswered(0, 1)).isEqualTo(4);
        assertThat(history.latencyMillis(0, 1, 50)).isCloseTo(20, withinPercentage(1));
        assertThat(history.latencyMillis(0, 1, 99)).isInfinite();
        assertThat(history.meanMillis(0, 1)).isInfinite();
    }

    @Test
    void aPauseMayLieInsideATickOrSpanSeveralOrNeverEnd() {
        for (long millis : new long[] {10, 80, 90, 430, 490}) history.acknowledged(1, 0, millis * MS);
        assertThat(history.longestPauseMillis(0, 1)).isEqualTo(70);
        assertThat(history.longestPauseMillis(0, 5)).isEqualTo(340);
        assertThat(history.longestPauseMillis(0, 4)).isInfinite();
    }
}
