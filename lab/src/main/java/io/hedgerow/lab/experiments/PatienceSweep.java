package io.hedgerow.lab.experiments;

import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Chart;
import io.hedgerow.lab.testbed.Sites;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** QuePaxa's hedging delay, or another protocol's timeout, from far below the mean round trip to far above it. */
record PatienceSweep(LabOptions options) {
    static final String VARIABLE = "delay or timeout, ms";

    private static final List<Double> ROUND_TRIPS = List.of(0.1, 0.3, 0.6, 1.0, 2.0, 4.0, 10.0);

    List<Duration> values() {
        return options.thinned(ROUND_TRIPS).stream()
                .map(multiple -> Duration.ofMillis(Math.max(1, Math.round(multiple * roundTripMillis()))))
                .distinct()
                .toList();
    }

    Chart chart(Results results, String title, Figure figure, Function<String, Axis> scale) {
        return results.chart(title, Axis.log(VARIABLE), figure, scale).marker("mean round trip", roundTripMillis());
    }

    private double roundTripMillis() {
        return Sites.meanMillis(options.regions());
    }
}
