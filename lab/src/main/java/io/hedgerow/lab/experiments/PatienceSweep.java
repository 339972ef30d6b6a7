package io.hedgerow.lab.experiments;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Chart;
import io.hedgerow.lab.report.ProtocolNames;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** QuePaxa's hedging delay, or another protocol's timeout, from far below the mean round trip to far above it. */
record PatienceSweep(LabOptions options) {
    static final String VARIABLE = "delay or timeout";

    private static final int LEAST_ROUND_TRIPS = 8;
    private static final List<Double> ROUND_TRIPS = List.of(0.1, 0.3, 0.6, 1.0, 2.0, 4.0, 10.0);

    List<Duration> values() {
        return options.thinned(ROUND_TRIPS).stream()
                .map(multiple -> Duration.ofMillis(Math.max(1, Math.round(multiple * roundTripMillis()))))
                .distinct()
                .toList();
    }

    Chart chart(Results results, String title, Figure figure, Function<String, Axis> scale) {
        return results.chart(title, Axis.log(Unit.MS.caption(VARIABLE + " as set")), figure, scale)
                .marker("mean round trip", roundTripMillis());
    }

    /** Says where the value that is set is not the one that the protocol uses. */
    Optional<String> caveat(Protocol protocol) {
        String name = ProtocolNames.of(protocol);
        return switch (protocol) {
            case QUEPAXA, RAFT -> Optional.empty();
            case MULTI_PAXOS, MENCIUS, EPAXOS ->
                Optional.of(name + " takes the timeout as a minimum. Each member raises it to " + LEAST_ROUND_TRIPS
                        + " times its longest round trip, here " + raisedTimeouts() + ", so a lower value is not the"
                        + " timeout in force.");
            case RABIA ->
                Optional.of("The sweep does not apply to Rabia, which never times anybody out. The value can only pace"
                        + " how often it repeats a message, so its line is there for comparison.");
        };
    }

    private String raisedTimeouts() {
        RoundTrips sites = options.regions();
        DoubleSummaryStatistics timeouts = IntStream.range(0, sites.size())
                .mapToDouble(from -> LEAST_ROUND_TRIPS
                        * IntStream.range(0, sites.size())
                                .mapToDouble(to -> from == to ? 0 : sites.millis(from, to))
                                .max()
                                .orElseThrow())
                .summaryStatistics();
        return Stream.of(timeouts.getMin(), timeouts.getMax())
                .map(Unit.MS::format)
                .distinct()
                .collect(Collectors.joining(" to "));
    }

    private double roundTripMillis() {
        return Sites.meanMillis(options.regions());
    }
}
