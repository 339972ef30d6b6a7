package io.hedgerow.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SiteSearchTest {
    private static Network scattered(int sites, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<String> names =
                IntStream.range(0, sites).mapToObj(site -> "s" + site).toList();
        return Network.of(RoundTrips.of(names, (from, to) -> from == to ? 0 : random.nextDouble(5, 300)), 0);
    }

    private static Deployment choose(Network network, int replicas) {
        List<String> all = network.means().sites();
        return Deployment.best(network, all, replicas, Deployment.evenly(all));
    }

    private static double bestNetworkMs(Deployment deployment) {
        Topology topology = Topology.of(deployment);
        return topology.live()
                .mapToDouble(leader ->
                        new Forecast(Design.RAFT, leader, topology, Workload.DEFAULT, Assumptions.DEFAULT).networkMs())
                .min()
                .orElseThrow();
    }

    @Test
    void noOtherSetHasABetterForecast() {
        for (int replicas = 1; replicas <= 7; replicas++) {
            Network network = scattered(7, replicas);
            List<String> all = network.means().sites();
            int size = replicas;
            double lowest = IntStream.range(0, 1 << 7)
                    .filter(set -> Integer.bitCount(set) == size)
                    .mapToObj(set -> BitSet.valueOf(new long[] {set}).stream()
                            .mapToObj(all::get)
                            .toList())
                    .mapToDouble(sites -> bestNetworkMs(Deployment.of(network, sites, Deployment.evenly(all))))
                    .min()
                    .orElseThrow();
            assertThat(bestNetworkMs(choose(network, replicas))).isCloseTo(lowest, within(1e-9));
        }
    }

    @Test
    void aReplicaOutsideTheQuorumGoesWhereItHelpsAfterALoss() {
        Network network = Plans.line(500, 0, 10, 200, 30);
        assertThat(Deployment.best(network, network.means().sites(), 3, Map.of("b", 1.0))
                        .sites())
                .containsExactly("b", "c", "e");
    }

    @Test
    void choosesFiveOfFortyButRefusesTwentyOfThem() {
        assertThat(choose(scattered(40, 1), 5).sites()).hasSize(5);
        assertThatThrownBy(() -> choose(scattered(40, 1), 20))
                .hasMessageContaining("20 of 40 sites means trying 137,846,528,820 sets");
    }
}
