package io.hedgerow.internal.quepaxa;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CostDriftTest {
    private final CostDrift drift = new CostDrift();

    @Test
    void aSteadyLeaderShowsASmallChange() {
        add(1000, 1005, 995, 1000, 1002, 998, 1000, 1130, 1128);
        assertThat(drift.hasLasted()).isFalse();
        add(1131);
        assertThat(drift.hasLasted()).isTrue();
    }

    @Test
    void aNoisyLeaderShowsOnlyALargeOne() {
        add(1000, 1150, 900, 1100, 880, 1120, 1000, 1250, 1240, 1260);
        assertThat(drift.isUnderWay()).isFalse();
        add(1600, 1700, 1650);
        assertThat(drift.hasLasted()).isTrue();
    }

    @Test
    void aPassingSpellIsNoChange() {
        add(1000, 1000, 5000, 5000, 1000, 5000);
        assertThat(drift.hasLasted()).isFalse();
    }

    private void add(long... costs) {
        for (long cost : costs) drift.add(cost);
    }
}
