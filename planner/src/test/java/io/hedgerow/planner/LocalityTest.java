package io.hedgerow.planner;

import static io.hedgerow.planner.Plans.NETWORK_ONLY;
import static io.hedgerow.planner.Plans.best;
import static io.hedgerow.planner.Plans.everywhere;
import static io.hedgerow.planner.Plans.line;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.hedgerow.planner.Plan.Loss;
import io.hedgerow.planner.Plan.Option;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Home zones and commit quorums, on five sites along a line. */
class LocalityTest {
    private static final Deployment FIVE = everywhere(line(0, 20, 60, 100, 200));

    private static Plan plan(Deployment deployment) {
        return Plan.of(deployment, new Workload(1, 100, 0), NETWORK_ONLY);
    }

    @ParameterizedTest
    @EnumSource
    void aWriteTakesOneLanRoundAtHomeAndOneTripMoreFromElsewhere(Design design) {
        Forecast forecast = plan(FIVE.withHome("b", 3, 1)).forecast(design, "b");
        // Under one leader, two clients of three at home are at another voter.
        double atHome = design.hasOneLeader() ? 1 + 2 / 3.0 : 1;
        assertThat(forecast.latencyFromMs("b", 1).orElseThrow()).isCloseTo(atHome, within(0.01));
        assertThat(forecast.latencyFromMs("e", 1).orElseThrow()).isCloseTo(180 + 1, within(0.01));
        assertThat(forecast.networkMs()).isCloseTo((atHome + 21 + 41 + 81 + 181) / 5, within(1e-9));
    }

    @Test
    void onlyTheLossOfTheHomeStopsTheGroup() {
        List<Loss> losses = plan(FIVE.withHome("b", 5, 1)).recommended().losses();
        assertThat(losses).map(Loss::site).containsExactly("b", "a", "c", "d", "e");
        assertThat(losses.get(0).recovery()).isEmpty();
        assertThat(losses.subList(1, 5))
                .allMatch(loss -> loss.recovery().orElseThrow().pauseMs() == 0);
    }

    @Test
    void theCopiesElsewhereUseTheVotersLinks() {
        Workload large = new Workload(1, 1000, 0);
        Deployment alone = Deployment.of(line(0, 2, 4, 6), List.of("a")).withHome("a", 3, 0.4);
        Deployment copied = Deployment.of(line(0, 2, 4, 6), List.of("a", "b", "c", "d"), Map.of("a", 1.0))
                .withHome("a", 3, 0.4);
        assertThat(Stream.of(alone, copied)
                        .map(each -> Math.round(Plan.of(each, large, Assumptions.DEFAULT)
                                .forecast(Design.RAFT, "a")
                                .capacityPerS())))
                .containsExactly(125_000L / 2, Math.round(125_000 / 3.0));
    }

    @Test
    void aCommitQuorumOfTwoWaitsForTheNearestVoterAndElectsWithFour() {
        Plan plan = plan(FIVE.withCommitQuorum(2));
        assertThat(plan.options())
                .map(option -> option.forecast().design())
                .containsOnly(Design.QUEPAXA, Design.MULTI_PAXOS, Design.RAFT);
        Option raft = best(plan, Design.RAFT);
        assertThat(raft.forecast().leader()).contains("b");
        assertThat(raft.forecast().networkMs()).isCloseTo((20 + 40 + 80 + 180) / 5.0 + 20, within(1e-9));
        // Without b, c leads. It hears from all the others, the farthest 140 ms away, and then commits with d.
        assertThat(raft.losses().get(1).recovery().orElseThrow().pauseMs()).isEqualTo(1000 + 140 + 40);
    }

    @Test
    void quePaxasSlowPathLeavesItsFirstStepOnTheRecoveryQuorum() {
        Assumptions slow = Plans.unbatched(NETWORK_ONLY.costs(), new QuePaxaPaths(0, 1));
        assertThat(Plan.of(FIVE.withCommitQuorum(2), Workload.DEFAULT, slow)
                        .forecast(Design.QUEPAXA, "b")
                        .networkMs())
                .isCloseTo(64 + 80 + 2 * 40, within(1e-9));
    }

    @ParameterizedTest
    @CsvSource({"5, 2, 4, 1", "5, 3, 3, 2", "4, 2, 3, 1", "4, 3, 3, 1", "7, 3, 5, 2", "2, 2, 2, 0"})
    void aRecoveryQuorumMeetsEveryCommitQuorumAndIsAtLeastAMajority(
            int voters, int commit, int recovery, int survived) {
        Quorums quorums = Quorums.committingOn(commit, voters);
        assertThat(List.of(quorums.recovery(), quorums.failuresSurvived())).containsExactly(recovery, survived);
    }

    @Test
    void aSearchMindsTheCommitQuorum() {
        Network network = line(0, 1, 500, 510, 520, 530);
        List<String> all = network.means().sites();
        Map<String, Double> clients = Map.of("a", 1.0, "d", 1.0);
        assertThat(best(plan(Deployment.best(network, all, 5, clients, 2)), Design.RAFT)
                        .forecast()
                        .networkMs())
                .isEqualTo(510 / 2.0 + 1);
    }
}
