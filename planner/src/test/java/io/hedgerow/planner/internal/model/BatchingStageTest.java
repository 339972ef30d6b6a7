package io.hedgerow.planner.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Times are microseconds. */
class BatchingStageTest {
    @Test
    void groupCommit() {
        BatchingStage disk = BatchingStage.unlimited(1000, 0);
        assertThat(disk.meanBatch(0.0005)).isCloseTo(1.10653, within(0.000005));
        assertThat(disk.meanTime(0.0005)).isCloseTo(1225.93, within(0.005));
        assertThat(disk.meanBatch(0.005)).isCloseTo(5.00674, within(0.000005));
        assertThat(disk.meanTime(0.005)).isCloseTo(1499.33, within(0.005));
        double quorumDelay = QuorumDelay.uniform(3, new RoundTrip(427, 0)).mean();
        assertThat(DiskOrder.PARALLEL.durableQuorum(quorumDelay, disk.meanTime(0), 2))
                .isEqualTo(1427);
        assertThat(DiskOrder.FIRST.durableQuorum(quorumDelay, disk.meanTime(0), 2))
                .isEqualTo(2427);
    }

    @Test
    void batching() {
        BatchingStage stage = BatchingStage.unlimited(500, 5);
        assertThat(stage.meanBatch(0.002)).isCloseTo(1.37663, within(0.000005));
        assertThat(stage.meanTime(0.002)).isCloseTo(695.38, within(0.005));
        assertThat(stage.meanBatch(0.05)).isCloseTo(33.333, within(0.0005));
        assertThat(stage.meanTime(0.05)).isCloseTo(1006.00, within(0.005));
        BatchingStage limited = new BatchingStage(500, 5, 64);
        assertThat(limited.capacity() * 1e6).isCloseTo(78_048.8, within(0.05));
        assertThat(limited.meanTime(0.07)).isCloseTo(1168, withinPercentage(3));
        assertThat(limited.meanTime(limited.capacity())).isInfinite();
    }

    @ParameterizedTest
    @CsvSource({"2, 0.3", "2, 0.6", "2, 0.9", "8, 0.3", "8, 0.6", "8, 0.9", "64, 0.6", "64, 0.97"})
    void staysCloseToASimulationNearTheBatchLimit(int maxBatch, double load) {
        BatchingStage stage = new BatchingStage(500, 5, maxBatch);
        double rate = load * stage.capacity();
        assertThat(stage.meanTime(rate)).isCloseTo(simulate(stage, rate), withinPercentage(10));
    }

    private static double simulate(BatchingStage stage, double rate) {
        SplittableRandom random = new SplittableRandom(7);
        double arrival = 0;
        double free = 0;
        double total = 0;
        long commands = 0;
        for (int batch = 0; batch < 50_000; batch++) {
            double start = Math.max(free, arrival);
            int size = 0;
            for (; size < stage.maxBatch() && arrival <= start; size++) {
                total -= arrival;
                arrival += random.nextExponential() / rate;
            }
            free = start + stage.perBatch() + stage.perCommand() * size;
            total += size * free;
            commands += size;
        }
        return total / commands;
    }

    @Test
    void aWindowBoundsThroughputAndSpacingBoundsTheWait() {
        Pipeline pipeline = new Pipeline(8, 1000, 100, 12.5);
        assertThat(pipeline.capacity()).isEqualTo(80);
        assertThat(pipeline.meanWait(0)).isZero();
        assertThat(pipeline.meanWait(10)).isCloseTo(12.5 / 2, within(0.001));
        assertThat(pipeline.batchRate(10)).isCloseTo(1 / 12.5, within(0.001));
        assertThat(pipeline.meanWait(80)).isInfinite();
        assertThat(new Pipeline(1, 1000, 100, 100).meanWait(1)).isCloseTo(50, within(0.001));
    }
}
