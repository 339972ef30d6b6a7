package io.hedgerow.planner;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Every protocol and leader site for one deployment and load.
 *
 * @param options lowest latency first, except that of QuePaxa's leaders within 5% of its best, the one with the least
 *     network delay goes first; saturated ones come last, highest capacity first and then least network
 *     delay
 */
public record Plan(Deployment deployment, Workload load, Assumptions assumptions, List<Option> options) {
    /** A forecast, with its latency at the planned load, which is empty if saturated. */
    public record Outcome(Forecast forecast, OptionalDouble latencyMs) {}

    /**
     * One protocol with its leader in one place.
     *
     * @param slotWaitMs the part of the latency that Mencius spends waiting for earlier slots, or EPaxos on second
     *     rounds and dependencies
     * @param losses one for each site
     */
    public record Option(Outcome outcome, double slotWaitMs, List<Loss> losses) {
        public Forecast forecast() {
            return outcome.forecast();
        }
    }

    /**
     * What follows when a site loses its replica.
     *
     * @param recovery empty if the other sites make no quorum
     */
    public record Loss(String site, Optional<Recovery> recovery) {}

    /**
     * How the other replicas carry on.
     *
     * @param pauseMs roughly how long commits stop
     * @param outcome from then on; a lost leader is followed by the best of the survivors
     */
    public record Recovery(double pauseMs, Outcome outcome) {}

    public static Plan of(Deployment deployment, Workload load, Assumptions assumptions) {
        return new Plan(deployment, load, assumptions, new Ranking(deployment, load, assumptions).options());
    }

    /** The best option. It is saturated only if they all are. */
    public Option recommended() {
        return options.get(0);
    }

    /** The forecast for a protocol under the leader at this site, which is ignored where every replica leads. */
    public Forecast forecast(Design design, String leader) {
        if (!deployment.designs().contains(design)) {
            throw new IllegalArgumentException(design + " cannot have a commit quorum");
        }
        return options.stream()
                .map(Option::forecast)
                .filter(forecast -> forecast.design() == design
                        && forecast.leader().orElse(leader).equals(leader))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no voter at " + SiteNames.quoted(leader)));
    }

    /** Each protocol with its best leader, best first. */
    public List<Option> bestOfEachDesign() {
        Map<Design, Option> best = new LinkedHashMap<>();
        options.forEach(option -> best.putIfAbsent(option.forecast().design(), option));
        return List.copyOf(best.values());
    }
}
