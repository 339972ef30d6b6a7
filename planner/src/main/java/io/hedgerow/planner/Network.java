package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.Ranges;
import io.hedgerow.planner.internal.model.RoundTrip;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The sites and the links between them.
 *
 * @param jitter the standard deviation of each round trip; it may list more sites, in any order
 */
public record Network(RoundTrips means, RoundTrips jitter) {
    public Network {
        jitter = jitter.select(means.sites());
    }

    /** With the same jitter on every link. */
    public static Network of(RoundTrips means, double jitterMs) {
        Ranges.require("the jitter in ms", jitterMs, 0, RoundTrips.MAX_MILLIS);
        return new Network(means, RoundTrips.of(means.sites(), (from, to) -> jitterMs));
    }

    /** Sites named node-1, node-2 and so on, all equally far from each other and from their clients. */
    public static Network lan(int nodes, double roundTripMs, double jitterMs) {
        Ranges.require("the number of replicas", nodes, 1, Deployment.MAX_REPLICAS);
        Ranges.require("the LAN's round trip in ms", roundTripMs, 0, RoundTrips.MAX_MILLIS);
        List<String> names =
                IntStream.rangeClosed(1, nodes).mapToObj(node -> "node-" + node).toList();
        return of(RoundTrips.of(names, (from, to) -> roundTripMs), jitterMs);
    }

    RoundTrip between(int from, int to) {
        if (!jitter.measured(from, to)) {
            throw new IllegalArgumentException("the jitter between '"
                    + means.sites().get(from) + "' and '" + means.sites().get(to) + "' is missing");
        }
        return new RoundTrip(means.millis(from, to), jitter.millis(from, to));
    }
}
