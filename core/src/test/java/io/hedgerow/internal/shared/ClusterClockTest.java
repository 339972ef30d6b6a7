package io.hedgerow.internal.shared;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ClusterClockTest {
    private final ClusterClock clock = new ClusterClock();

    @Test
    void oneClockThatIsAheadNeverCountsWhateverTheNumberOfClocks() {
        for (int others = 1; others <= 6; others++) {
            long[] right = new long[others];
            clock.update(1_000_000, right);
            assertThat(clock.micros(5_000, false)).isEqualTo(5);
            right[0] = 1_000_000;
            clock.update(0, right);
            assertThat(clock.micros(5_000, true)).isEqualTo(5);
        }
    }

    @Test
    void aMemberThatHearsNobodyTrustsItsOwnClockOnlyIfItDecidesAlone() {
        clock.update(700, new long[0]);
        assertThat(clock.micros(0, false)).isEqualTo(ClusterClock.UNKNOWN);
        assertThat(clock.micros(0, true)).isEqualTo(700);
        clock.update(700, new long[] {10, 20});
        clock.update(700, new long[0]);
        assertThat(clock.micros(1_000, false)).isEqualTo(21);
    }
}
