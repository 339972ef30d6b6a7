package io.hedgerow.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DurationsTest {
    @Test
    void aBucketTakesItsBoundAndNothingAbove() {
        double[] bounds = Durations.bounds();
        Durations durations = new Durations();
        durations.record(0);
        for (int index = 0; index < bounds.length - 1; index++) {
            long bound = Math.round(bounds[index] * 1e9);
            durations.record(bound);
            durations.record(bound + 1);
        }
        durations.record(Long.MAX_VALUE / 2);

        assertThat(durations.counts()).hasSameSizeAs(bounds).containsOnly(2);
        assertThat(bounds).contains(0.001, 8.192);
    }
}
