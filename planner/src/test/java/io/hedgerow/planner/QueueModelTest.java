package io.hedgerow.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.hedgerow.planner.internal.model.MessageCosts;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Times are microseconds. */
class QueueModelTest {
    private static final MessageCosts COSTS = new MessageCosts(25, 1, 800 / 980.0);

    @Test
    void exactQueues() {
        assertThat(QueueModel.MM1.meanWait(0.008, 100)).isCloseTo(400, within(1e-6));
        assertThat(QueueModel.MD1.meanWait(0.008, 100)).isCloseTo(200, within(1e-6));
        assertThat(QueueModel.mg1(0.25).meanWait(0.008, 100)).isCloseTo(250, within(1e-6));
        assertThat(QueueModel.mg1(4).meanWait(0.008, 100)).isCloseTo(1000, within(1e-6));
        assertThat(QueueModel.mm1WaitQuantile(0.008, 100, 0.99)).isCloseTo(2191, within(0.5));
    }

    @Test
    void nothingWaitsWithoutLoadAndEverythingAtCapacity() {
        for (QueueModel queue : List.of(QueueModel.MM1, QueueModel.MD1, QueueModel.mg1(4), QueueModel.gg1(4, 0.25))) {
            assertThat(queue.meanWait(0, 100)).isZero();
            assertThat(queue.meanWait(0.01, 100)).isInfinite();
            assertThat(queue.meanWait(0.02, 100)).isInfinite();
        }
    }

    @ParameterizedTest
    @CsvSource({"0.8, 0.5, 142.241", "0.8, 4, 896.552", "0.3, 4, 105.375", "0.3, 0.25, 7.138"})
    void marchalsApproximation(double busy, double arrivalVariation, double wait) {
        assertThat(QueueModel.gg1(arrivalVariation, 0.25).meanWait(busy / 100, 100))
                .isCloseTo(wait, within(0.0005));
    }

    @ParameterizedTest
    @CsvSource({"3, 81.898, 12210.3, 19.95", "5, 135.163, 7398.5, 79.54", "9, 241.694, 4137.5, 3516.44"})
    void oneLeader(int nodes, double service, double capacity, double wait) {
        NodeWork leader = NodeWork.of(COSTS, nodes, 1, 1);
        assertThat(leader.service()).isCloseTo(service, within(0.0005));
        assertThat(leader.capacity() * 1e6).isCloseTo(capacity, within(0.05));
        assertThat(leader.meanWait(0.004, QueueModel.MD1)).isCloseTo(wait, within(0.005));
    }

    @Test
    void fiveLeaders() {
        NodeWork node = NodeWork.of(COSTS, 5, 1, 0.2);
        assertThat(node.following()).isCloseTo(27.633, within(0.0005));
        assertThat(0.012 * node.service()).isCloseTo(0.58967, within(0.000005));
        assertThat(node.meanWait(0.012, QueueModel.MD1)).isCloseTo(62.359, within(0.0005));
        assertThat(node.capacity() * 1e6).isCloseTo(20_350.5, within(0.05));
    }

    @Test
    void furtherRoundsCostOnlyBetweenReplicas() {
        MessageCosts costs = new MessageCosts(10, 1, 0);
        assertThat(costs.leading(5, 1.5)).isEqualTo(11 + 1.5 * 41);
        assertThat(costs.following(1.5)).isEqualTo(1.5 * 11);
    }
}
