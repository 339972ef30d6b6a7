package io.hedgerow.planner;

import static io.hedgerow.planner.Plans.NETWORK_ONLY;
import static io.hedgerow.planner.Plans.best;
import static io.hedgerow.planner.Plans.everywhere;
import static io.hedgerow.planner.Plans.latency;
import static io.hedgerow.planner.Plans.line;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.hedgerow.planner.Plan.Option;
import io.hedgerow.planner.Plan.Recovery;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanTest {
    private static final MachineCosts PROTOTYPE = new MachineCosts(25, 1, 0, 0, 0, 1e9, 980);

    @ParameterizedTest
    @CsvSource({"3, 12210.3, 400.14, 928.99", "5, 7398.5, 412.86, 1054.57", "9, 4137.5, 419.74, 4604.87"})
    void oneUnbatchedLeaderOnALan(int nodes, double capacity, double quorumUs, double latencyUs) {
        Topology lan = Topology.of(everywhere(Network.lan(nodes, 0.427, 0.0476)));
        Forecast forecast = new Forecast(
                Design.MULTI_PAXOS, 0, lan, new Workload(4000, 0, 0), Plans.unbatched(PROTOTYPE, QuePaxaPaths.CALM));
        double samplingError = 0.01 * 47.6;
        assertThat(forecast.capacityPerS()).isCloseTo(capacity, within(0.05));
        assertThat(1e3 * forecast.networkMs()).isCloseTo(427 + quorumUs, within(samplingError));
        assertThat(1e3 * forecast.latencyMs(4000).orElseThrow()).isCloseTo(latencyUs, within(samplingError));
    }

    @Test
    void fiveUnbatchedLeadersShareTheWork() {
        Plan plan = Plan.of(
                everywhere(Network.lan(5, 0.427, 0)),
                new Workload(12_000, 0, 0),
                Plans.unbatched(PROTOTYPE, QuePaxaPaths.CALM));
        assertThat(best(plan, Design.MENCIUS).forecast().capacityPerS()).isCloseTo(20_350.5, within(0.05));
        Option epaxos = best(plan, Design.EPAXOS);
        assertThat(1e3 * (latency(epaxos) - epaxos.slotWaitMs())).isCloseTo(62.359 + 135.163 + 2 * 427, within(0.001));
        assertThat(plan.recommended()).isEqualTo(epaxos);
        assertThat(best(plan, Design.RAFT).outcome().latencyMs()).isEmpty();
    }

    @Test
    void ranksEveryProtocolAndLeaderByLatency() {
        Plan plan = Plan.of(everywhere(line(0, 10, 100)), Workload.DEFAULT, Assumptions.DEFAULT);
        assertThat(plan.options())
                .hasSize(3 * 3 + 2)
                .map(Plans::latency)
                .isSortedAccordingTo(Comparator.comparing(ms -> Math.rint(ms * 1e3)));
        assertThat(plan.recommended().forecast().leader()).contains("b");
        assertThat(plan.recommended().forecast().networkMs()).isCloseTo((10 + 0 + 90) / 3.0 + 10, within(1e-9));
    }

    @Test
    void ofSaturatedLeadersWithOneCapacityTheBestPlacedComesFirst() {
        Plan plan = Plan.of(everywhere(line(0, 10, 20)), new Workload(1e9, 1000, 1), Assumptions.DEFAULT);
        assertThat(best(plan, Design.RAFT).outcome().latencyMs()).isEmpty();
        assertThat(best(plan, Design.RAFT).forecast().leader()).contains("b");
    }

    @Test
    void conflictsCostEPaxosOnlyWhenSeveralSitesWrite() {
        Network network = line(0, 50, 100);
        List<Double> latencies = Stream.of(0.0, 0.02, 0.25, 1.0)
                .map(share -> Plan.of(everywhere(network), new Workload(100, 100, share), NETWORK_ONLY))
                .map(plan -> latency(best(plan, Design.EPAXOS)))
                .toList();
        assertThat(latencies).isSorted().doesNotHaveDuplicates();
        assertThat(latencies.get(0)).isCloseTo(50, within(0.1));
        assertThat(latencies.get(3)).isGreaterThan(2 * 50);
        Deployment oneWriter = Deployment.of(network, network.means().sites(), Map.of("a", 1.0));
        assertThat(latency(best(Plan.of(oneWriter, new Workload(100, 100, 1), NETWORK_ONLY), Design.EPAXOS)))
                .isCloseTo(50, within(0.1));
    }

    @Test
    void clientsPullTheLeaderTowardThemEvenFromASiteWithNoReplica() {
        Deployment deployment = Deployment.of(line(0, 10, 30, 100), List.of("a", "b", "c"), Map.of("d", 9.0, "A", 1.0));
        Plan plan = Plan.of(deployment, Workload.DEFAULT, NETWORK_ONLY);
        assertThat(best(plan, Design.RAFT).forecast().leader()).contains("c");
        assertThat(latency(best(plan, Design.RAFT))).isCloseTo(0.9 * 70 + 0.1 * 30 + 20, within(0.001));
        assertThat(best(plan, Design.MENCIUS).forecast().networkMs())
                .isCloseTo(0.9 * (70 + 20) + 0.1 * 10, within(0.001));
    }

    @Test
    void saysWhatLosingEachSiteCosts() {
        Plan plan = Plan.of(everywhere(line(0, 10, 100)), Workload.DEFAULT, NETWORK_ONLY);
        List<Recovery> raft = recoveries(best(plan, Design.RAFT));
        assertThat(raft)
                .map(after -> after.outcome().forecast().leader().orElseThrow())
                .containsExactly("b", "a", "b");
        assertThat(raft.stream()
                        .mapToDouble(after -> after.outcome().latencyMs().orElseThrow())
                        .toArray())
                .containsExactly(new double[] {100 / 3.0 + 90, 110 / 3.0 + 100, 100 / 3.0 + 10}, within(0.001));
        assertThat(raft).map(Recovery::pauseMs).containsExactly(0.0, 1000 + 2 * 100.0, 0.0);
        assertThat(recoveries(best(plan, Design.QUEPAXA)))
                .map(Recovery::pauseMs)
                .containsExactly(0.0, 20 + 3 * 100.0, 0.0);
        assertThat(recoveries(best(plan, Design.MENCIUS))).allMatch(after -> after.pauseMs() > 1000);
    }

    private static List<Recovery> recoveries(Option option) {
        return option.losses().stream()
                .map(loss -> loss.recovery().orElseThrow())
                .toList();
    }

    @Test
    void oneOrTwoReplicasSurviveNoLoss() {
        for (Network network : List.of(line(0), line(0, 10))) {
            Plan plan = Plan.of(everywhere(network), Workload.DEFAULT, Assumptions.DEFAULT);
            assertThat(plan.options())
                    .flatMap(Option::losses)
                    .isNotEmpty()
                    .allMatch(loss -> loss.recovery().isEmpty());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "RAFT, 0.4, 1000, disk_mb_per_s, 1000, 31250, network out at node-1",
        "QUEPAXA, 0.4, 1000, disk_mb_per_s, 1000, 156250, network out everywhere",
        "MENCIUS, 0.4, 1000, disk_mb_per_s, 50, 50000, disk everywhere",
        "RAFT, 0.4, 10, command_us, 20, 50000, apply thread everywhere",
        "RAFT, 1000, 10, sync_ms, 0, 655359.98, pipeline window at node-2"
    })
    void namesTheBottleneck(
            Design design, double roundTrip, int bytes, String cost, double value, double capacity, String bottleneck) {
        Assumptions assumed = Assumptions.DEFAULT.with(MachineCosts.ASSUMED.with(Map.of(cost, value)));
        int leader = design.hasOneLeader() ? 0 : Forecast.EVERY_REPLICA;
        Forecast forecast = new Forecast(
                design,
                leader,
                Topology.of(everywhere(Network.lan(5, roundTrip, 0))),
                new Workload(1, bytes, 0),
                assumed);
        assertThat(forecast.capacityPerS()).isCloseTo(capacity, within(0.01));
        assertThat(forecast.bottleneck()).isEqualTo(bottleneck);
    }

    @Test
    void anyDeploymentHasALatencyAboveItsNetworkDelayUntilItSaturates() {
        SplittableRandom random = new SplittableRandom(3);
        for (int run = 0; run < 25; run++) {
            double spread = List.of(0.0, 0.5, 300.0).get(run % 3);
            Network network = line(random.doubles(random.nextInt(1, 7))
                    .map(place -> place * spread)
                    .toArray());
            Workload load = new Workload(1, 1 << random.nextInt(23), random.nextDouble());
            Topology topology = Topology.of(everywhere(network));
            for (Design design : Design.values()) {
                Forecast forecast = new Forecast(
                        design,
                        design.hasOneLeader() ? 0 : Forecast.EVERY_REPLICA,
                        topology,
                        load,
                        Assumptions.DEFAULT);
                double idle = forecast.latencyMs(0).orElseThrow();
                // In an idle group no command meets another, so none of EPaxos's takes a second round.
                double secondRounds = design == Design.EPAXOS ? 1 + load.conflictShare() : 1;
                assertThat(idle)
                        .as("run %d", run)
                        .isGreaterThan(forecast.networkMs() / secondRounds - forecast.echoSavingMs());
                assertThat(forecast.latencyMs(0.99 * forecast.capacityPerS()).orElseThrow())
                        .as("run %d", run)
                        .isGreaterThan(idle);
                assertThat(forecast.latencyMs(forecast.capacityPerS())).isEmpty();
            }
        }
    }
}
