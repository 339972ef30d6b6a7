package io.hedgerow.planner;

import io.hedgerow.planner.Plan.Loss;
import io.hedgerow.planner.Plan.Option;
import io.hedgerow.planner.Plan.Outcome;
import io.hedgerow.planner.Plan.Recovery;
import io.hedgerow.planner.internal.model.LibraryDefaults;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Works out a plan's options, and what each loses with each site. */
final class Ranking {
    /** Latencies are compared to the microsecond, as they are shown, so that capacity decides between near equals. */
    private static final Comparator<Outcome> BEST_FIRST = Comparator.comparingDouble(
                    (Outcome outcome) -> Math.rint(1e3 * outcome.latencyMs().orElse(Double.POSITIVE_INFINITY)))
            .thenComparingDouble(outcome -> -Math.rint(outcome.forecast().capacityPerS()));

    private static final double NEARLY_EQUAL = 1.05;
    private static final double MIN_HEDGING_DELAY_MS = 1;

    private final Topology whole;
    private final List<Topology> withoutEach;
    private final Workload load;
    private final Assumptions assumed;

    Ranking(Deployment deployment, Workload load, Assumptions assumed) {
        whole = Topology.of(deployment);
        withoutEach =
                whole.survivesALoss() ? whole.live().mapToObj(whole::without).toList() : List.of();
        this.load = load;
        this.assumed = assumed;
    }

    List<Option> options() {
        List<Option> options = new ArrayList<>();
        for (Design design : Design.values()) {
            List<List<Outcome>> afterLosses =
                    withoutEach.stream().map(rest -> outcomes(design, rest)).toList();
            for (Outcome outcome : outcomes(design, whole)) {
                Forecast forecast = outcome.forecast();
                List<Loss> losses = whole.live()
                        .mapToObj(lost -> new Loss(
                                whole.nameOf(lost),
                                afterLosses.isEmpty()
                                        ? Optional.empty()
                                        : Optional.of(recovery(forecast, lost, afterLosses.get(lost)))))
                        .toList();
                options.add(new Option(
                        outcome, outcome.latencyMs().isPresent() ? forecast.slotWaitMs(load.ratePerS()) : 0, losses));
            }
        }
        options.sort(Comparator.comparing(Option::outcome, BEST_FIRST));
        promoteSteadiestQuePaxaLeader(options);
        return List.copyOf(options);
    }

    /** Echoes save time only on the fast path, so of QuePaxa's nearly equal leaders the best needs them least. */
    private static void promoteSteadiestQuePaxaLeader(List<Option> ranked) {
        List<Option> leaders = ranked.stream()
                .filter(option -> option.forecast().design() == Design.QUEPAXA)
                .toList();
        Option quickest = leaders.get(0);
        if (quickest.forecast().echoSavingMs() == 0) {
            return;
        }
        double nearlyEqual = NEARLY_EQUAL * quickest.outcome().latencyMs().orElse(0);
        Option steadiest = leaders.stream()
                .filter(option -> option.outcome().latencyMs().orElse(Double.POSITIVE_INFINITY) <= nearlyEqual)
                .min(Comparator.comparingDouble(option -> option.forecast().networkMs()))
                .orElse(quickest);
        Collections.rotate(ranked.subList(ranked.indexOf(quickest), ranked.indexOf(steadiest) + 1), 1);
    }

    private List<Outcome> outcomes(Design design, Topology topology) {
        IntStream leaders = design.hasOneLeader() ? topology.live() : IntStream.of(Forecast.EVERY_REPLICA);
        return leaders.mapToObj(leader -> new Forecast(design, leader, topology, load, assumed))
                .map(forecast -> new Outcome(forecast, forecast.latencyMs(load.ratePerS())))
                .toList();
    }

    private Recovery recovery(Forecast before, int lost, List<Outcome> candidates) {
        Outcome after = candidates.stream()
                .filter(candidate -> candidate.forecast().leaderIndex() == before.leaderIndex())
                .findFirst()
                .orElseGet(() -> Collections.min(candidates, BEST_FIRST));
        Topology rest = withoutEach.get(lost);
        int successor = after.forecast().leaderIndex();
        boolean leaderLost = lost == before.leaderIndex();
        double pause = switch (before.design()) {
            case QUEPAXA -> leaderLost ? takeover(lost, successor) : 0;
            case MULTI_PAXOS, RAFT -> leaderLost ? election(rest, successor) : 0;
            case MENCIUS -> election(rest, rest.live().findFirst().orElseThrow());
            case EPAXOS -> 0;
        };
        return new Recovery(pause, after);
    }

    /** A backup waits as long as the leader usually takes, but no longer than doing the job itself would. */
    private double takeover(int leader, int backup) {
        double ownRound = durableRound(whole, backup);
        double throughLeader = whole.roundTrip(backup, leader) + durableRound(whole, leader);
        double hedgingDelay = Math.max(Math.max(MIN_HEDGING_DELAY_MS, ownRound), Math.min(throughLeader, 3 * ownRound));
        return assumed.quePaxa().takeover(1, hedgingDelay, durableRound(withoutEach.get(leader), backup));
    }

    /** One round takes over, whether by election or by revoking slots, and a second commits. */
    private double election(Topology rest, int successor) {
        return LibraryDefaults.ELECTION_TIMEOUT_MS + 2 * durableRound(rest, successor);
    }

    private double durableRound(Topology topology, int at) {
        return topology.majorityDelay(at) + assumed.costs().syncMs();
    }
}
