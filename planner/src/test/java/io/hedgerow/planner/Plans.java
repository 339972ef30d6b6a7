package io.hedgerow.planner;

import java.util.List;
import java.util.stream.IntStream;

/** Inputs that the tests share. */
final class Plans {
    /** Machines so fast that only the network is left. */
    static final Assumptions NETWORK_ONLY = unbatched(new MachineCosts(0, 0, 0, 0, 0, 1e9, 1e9), QuePaxaPaths.CALM);

    private Plans() {}

    static Assumptions unbatched(MachineCosts costs, QuePaxaPaths paths) {
        return new Assumptions(costs, QueueModel.MD1, 1, Integer.MAX_VALUE, paths, Assumptions.OWN_MACHINES);
    }

    /** Sites named a, b, c and so on, at these distances along a line. */
    static Network line(double... places) {
        List<String> names = IntStream.range(0, places.length)
                .mapToObj(i -> Character.toString('a' + i))
                .toList();
        return Network.of(RoundTrips.of(names, (from, to) -> Math.abs(places[from] - places[to])), 0);
    }

    static Deployment everywhere(Network network) {
        return Deployment.of(network, network.means().sites());
    }

    /** The protocol's best option. */
    static Plan.Option best(Plan plan, Design design) {
        return plan.options().stream()
                .filter(option -> option.forecast().design() == design)
                .findFirst()
                .orElseThrow();
    }

    static double latency(Plan.Option option) {
        return option.outcome().latencyMs().orElseThrow();
    }
}
