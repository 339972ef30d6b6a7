package io.hedgerow.planner.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.hedgerow.planner.internal.model.MenciusOrder.Owner;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Times are milliseconds. */
class MenciusOrderTest {
    @ParameterizedTest
    @CsvSource({"0.1, 100.5", "10, 131", "100, 160"})
    void threeSitesEquallyFarApart(double perSecond, double mean) {
        MenciusOrder order =
                new MenciusOrder(Collections.nCopies(3, new Owner(perSecond / 1e3, 100, new double[] {100, 100, 100})));
        assertThat(order.meanCommitDelay()).isCloseTo(mean, withinPercentage(5));
        assertThat(order.upperBound(0)).isEqualTo(200);
    }

    @Test
    void aLoneOwnerWaitsForItsFarthestPeersSkip() {
        List<Owner> owners = List.of(
                new Owner(0, 10, new double[] {0, 10, 70}),
                new Owner(1, 10, new double[] {10, 0, 80}),
                new Owner(0, 70, new double[] {70, 80, 0}));
        assertThat(new MenciusOrder(owners).meanCommitDelay()).isCloseTo(80, within(1e-6));
    }
}
