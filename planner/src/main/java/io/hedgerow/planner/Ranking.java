package io.hedgerow.planner;

import io.hedgerow.planner.Plan.Loss;
import io.hedgerow.planner.Plan.Option;
import io.hedgerow.planner.Plan.Outcome;
import io.hedgerow.planner.Plan.Recovery;
import io.hedgerow.planner.internal.model.LibraryDefaults;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** Works out a plan's options, and what each loses with each site. */
final class Ranking {
    private static final MathContext CAPACITY_DIGITS = new MathContext(3);

    /**
     * Latencies are compared to the microsecond, as they are shown, so that capacity decides between near equals. Among
     * saturated options of about one capacity, the best is the one that would be quickest below it.
     */
    private static final Comparator<Outcome> BEST_FIRST = Comparator.comparingDouble(
                    (Outcome outcome) -> Math.rint(1e3 * outcome.latencyMs().orElse(Double.POSITIVE_INFINITY)))
            .thenComparing(
                    outcome -> new BigDecimal(outcome.forecast().capacityPerS(), CAPACITY_DIGITS),
                    Comparator.reverseOrder())
            .thenComparingDouble(outcome -> Math.rint(1e3 * outcome.forecast().networkMs()));

    private static final double NEARLY_EQUAL = 1.05;
    private static final double MIN_HEDGING_DELAY_MS = 1;

    private final Topology whole;
    private final List<Design> designs;
    /** By a replica of each site that the group can lose. */
    private final Map<Integer, Topology> withoutEach = new HashMap<>();

    private final Workload load;
    private final Assumptions assumed;

    Ranking(Deployment deployment, Workload load, Assumptions assumed) {
        whole = Topology.of(deployment);
        designs = deployment.designs();
        whole.sites().filter(whole::survivesLosing).forEach(lost -> withoutEach.put(lost, whole.without(lost)));
        this.load = load;
        this.assumed = assumed;
    }

    List<Option> options() {
        List<Option> options = new ArrayList<>();
        for (Design design : designs) {
            Map<Integer, List<Outcome>> afterLosses = new HashMap<>();
            withoutEach.forEach((lost, rest) -> afterLosses.put(lost, outcomes(design, rest)));
            for (Outcome outcome : outcomes(design, whole)) {
                Forecast forecast = outcome.forecast();
                List<Loss> losses = whole.sites()
                        .mapToObj(lost -> new Loss(
                                whole.nameOf(lost),
                                Optional.ofNullable(afterLosses.get(lost))
                                        .map(candidates -> recovery(forecast, lost, candidates))))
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
        IntStream leaders = design.hasOneLeader() ? topology.leaders() : IntStream.of(Forecast.EVERY_REPLICA);
        return leaders.mapToObj(leader -> new Forecast(design, leader, topology, load, assumed))
                .map(forecast -> new Outcome(forecast, forecast.latencyMs(load.ratePerS())))
                .toList();
    }

    private Recovery recovery(Forecast before, int lost, List<Outcome> candidates) {
        Outcome after = candidates.stream()
                .filter(candidate -> candidate.forecast().leaderIndex() == before.leaderIndex())
                .findFirst()
                .orElseGet(() -> Collections.min(candidates, BEST_FIRST));
        if (!whole.votes(lost)) return new Recovery(0, after);
        Topology rest = Objects.requireNonNull(withoutEach.get(lost));
        int successor = after.forecast().leaderIndex();
        boolean leaderLost = lost == before.leaderIndex();
        double pause = switch (before.design()) {
            case QUEPAXA -> leaderLost ? takeover(lost, successor, rest) : 0;
            case MULTI_PAXOS, RAFT -> leaderLost ? election(rest, successor) : 0;
            case MENCIUS -> election(rest, rest.live().findFirst().orElseThrow());
            case EPAXOS -> 0;
        };
        return new Recovery(pause, after);
    }

    /** A backup waits as long as the leader usually takes, but no longer than doing the job itself would. */
    private double takeover(int leader, int backup, Topology rest) {
        double ownRound = durableRound(whole, backup);
        double throughLeader = whole.roundTrip(backup, leader) + durableCommit(whole, leader);
        double hedgingDelay = Math.max(Math.max(MIN_HEDGING_DELAY_MS, ownRound), Math.min(throughLeader, 3 * ownRound));
        double longerFirstStep = rest.recoveryDelay(backup) - rest.majorityDelay(backup);
        return assumed.quePaxa().takeover(1, hedgingDelay, durableRound(rest, backup)) + longerFirstStep;
    }

    /** One round takes over, whether by election or by revoking slots, and a second commits. */
    private double election(Topology rest, int successor) {
        double takingOver = rest.recoveryDelay(successor) + assumed.costs().syncMs();
        return LibraryDefaults.ELECTION_TIMEOUT_MS + takingOver + durableCommit(rest, successor);
    }

    private double durableCommit(Topology topology, int at) {
        return topology.commitDelay(at) + assumed.costs().syncMs();
    }

    private double durableRound(Topology topology, int at) {
        return topology.majorityDelay(at) + assumed.costs().syncMs();
    }
}
