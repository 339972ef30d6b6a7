package io.hedgerow.planner;

import static io.hedgerow.planner.Plans.NETWORK_ONLY;
import static io.hedgerow.planner.Plans.best;
import static io.hedgerow.planner.Plans.latency;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.hedgerow.planner.internal.model.EPaxos;
import io.hedgerow.planner.internal.model.MenciusOrder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Worked examples on measured round trips between Tokyo, Mumbai, Singapore, Ireland and São Paulo, in milliseconds. */
class FiveRegionsTest {
    private static final Path REPOSITORY = Path.of("..");
    private static final Path DATA = REPOSITORY.resolve("../shared/data/aws-rtt.csv");
    private static final List<String> SITES =
            List.of("ap-northeast-1", "ap-south-1", "ap-southeast-1", "eu-west-1", "sa-east-1");
    private static final int MUMBAI = 1;
    private static final int SINGAPORE = 2;
    private static final int IRELAND = 3;
    private static final Offset<Double> DIGITS = within(0.0006);

    private RoundTrips trips;

    @BeforeEach
    void readMatrix() throws IOException {
        assumeTrue(
                Files.exists(DATA),
                "the measured round trips, aws-rtt.csv, are not part of the project and are absent");
        trips = RoundTrips.read(DATA).select(SITES);
    }

    private Deployment evenClients(double jitter) {
        return Deployment.of(Network.of(trips, jitter), SITES);
    }

    private Deployment clientsBesideSingaporesReplica() {
        RoundTrips local = RoundTrips.of(SITES, (from, to) -> from == to ? 0 : trips.millis(from, to));
        return Deployment.of(Network.of(local, 0), SITES, Map.of(SITES.get(SINGAPORE), 1.0));
    }

    @ParameterizedTest
    @CsvSource({
        "0, 136.714, 273.948",
        "1, 118.249, 241.770",
        "2, 77.040, 210.041",
        "3, 183.620, 322.224",
        "4, 267.882, 485.738"
    })
    void placingALeader(int leader, double quorumDelay, double network) {
        Topology topology = Topology.of(evenClients(0));
        assertThat(topology.majorityDelay(leader)).isCloseTo(quorumDelay, DIGITS);
        assertThat(new Forecast(Design.RAFT, leader, topology, Workload.DEFAULT, Assumptions.DEFAULT).networkMs())
                .isCloseTo(network, DIGITS);
    }

    @Test
    void singaporeIsTheBestLeader() {
        Forecast best = Plan.of(evenClients(0), Workload.DEFAULT, Assumptions.DEFAULT)
                .recommended()
                .forecast();
        assertThat(best.leader()).contains("ap-southeast-1");
        assertThat(best.networkMs()).isCloseTo(210.041, DIGITS);
    }

    @Test
    void jitterHelpsALeaderWithTwoFollowersEquallyFar() {
        assertThat(Topology.of(evenClients(2)).majorityDelay(IRELAND)).isCloseTo(183.41, within(0.03));
    }

    @ParameterizedTest
    @CsvSource({"1, 1, 77.040", "0, 1, 231.120", "0, 0.5, 539.280", "0.9, 0.5, 123.264"})
    void quePaxasPaths(double fastShare, double roundSuccess, double expected) {
        Assumptions assumed = Plans.unbatched(NETWORK_ONLY.costs(), new QuePaxaPaths(fastShare, roundSuccess));
        assertThat(latency(best(Plan.of(clientsBesideSingaporesReplica(), Workload.DEFAULT, assumed), Design.QUEPAXA)))
                .isCloseTo(expected, DIGITS);
    }

    @Test
    void mumbaiTakesOverFromSingapore() {
        double quorumDelay = Topology.of(evenClients(0)).without(SINGAPORE).majorityDelay(MUMBAI);
        assertThat(QuePaxaPaths.CALM.takeover(1, 100, quorumDelay)).isCloseTo(510.151, DIGITS);
    }

    @Test
    void epaxosWithConflicts() {
        double[] keyShares = new double[1000];
        Arrays.fill(keyShares, 0.001);
        double conflicts = EPaxos.conflictShare(keyShares, 0.8, 100);
        assertThat(conflicts).isCloseTo(0.076884, within(0.0000005));
        Plan plan = Plan.of(clientsBesideSingaporesReplica(), new Workload(1000, 100, conflicts), NETWORK_ONLY);
        assertThat(best(plan, Design.EPAXOS).forecast().networkMs()).isCloseTo(82.963, DIGITS);
    }

    @ParameterizedTest
    @CsvSource({"0, 157", "1, 313"})
    void epaxosFastAndSlowPaths(double conflicts, double expected) {
        Plan plan = Plan.of(evenClients(0), new Workload(1, 100, conflicts), NETWORK_ONLY);
        assertThat(best(plan, Design.EPAXOS).forecast().networkMs()).isCloseTo(expected, within(0.7));
    }

    @ParameterizedTest
    @CsvSource({"3, 71", "2, 50"})
    void quePaxasCommitQuorumOverAmericaAndEurope(int commitQuorum, double expected) throws IOException {
        List<String> sites = List.of("us-east-1", "us-east-2", "us-west-2", "eu-west-1", "eu-central-1");
        Deployment deployment =
                Deployment.of(Network.of(RoundTrips.read(DATA), 0), sites).withCommitQuorum(commitQuorum);
        double quickest = Plan.of(deployment, Workload.DEFAULT, NETWORK_ONLY).options().stream()
                .filter(option -> option.forecast().design() == Design.QUEPAXA)
                .mapToDouble(Plans::latency)
                .min()
                .orElseThrow();
        assertThat(quickest).isCloseTo(expected, within(0.7));
    }

    @Test
    void menciusWithOneActiveSiteWaitsForTheFarthest() {
        Plan plan = Plan.of(clientsBesideSingaporesReplica(), Workload.DEFAULT, NETWORK_ONLY);
        // The example takes one direction's round trip; the model takes half of each, and they differ a little.
        double asymmetry = (trips.millis(4, SINGAPORE) - trips.millis(SINGAPORE, 4)) / 2;
        assertThat(latency(best(plan, Design.MENCIUS))).isCloseTo(338.122 + asymmetry, DIGITS);
        assertThat(latency(best(plan, Design.RAFT))).isCloseTo(77.040, DIGITS);
    }

    @Test
    void menciusWithEverySiteActive() {
        Topology topology = Topology.of(evenClients(0));
        MenciusOrder order = new MenciusOrder(topology.live()
                .mapToObj(at -> new MenciusOrder.Owner(
                        0.1,
                        topology.majorityDelay(at),
                        topology.live()
                                .mapToDouble(peer -> trips.millis(at, peer))
                                .toArray()))
                .toList());
        assertThat(topology.live().mapToDouble(order::upperBound).toArray())
                .containsExactly(new double[] {535.766, 567.332, 606.004, 451.502, 417.698}, DIGITS);
        Plan plan = Plan.of(evenClients(0), new Workload(500, 100, 0), NETWORK_ONLY);
        assertThat(latency(best(plan, Design.MENCIUS))).isCloseTo(427, withinPercentage(5));
    }
}
