package io.hedgerow.lab.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.lab.load.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TestbedTest {
    private static final int ROUND_TRIP_MS = 60;
    private static final Setup SETUP = Setup.of(Sites.evenlyApart(3, ROUND_TRIP_MS), Protocol.QUEPAXA);
    private static final Workload WORKLOAD = new Workload(Workload.DEFAULT_BYTES);

    /** Only lower bounds on time, so that a busy machine cannot fail it. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void linksDelayAndDeadMembersAreHeardNoMore(boolean real, @TempDir Path temp) throws IOException {
        try (Testbed bed = real ? RealTestbed.start(SETUP, temp) : new SimulatedTestbed(SETUP, 1)) {
            OpenLoop clients = new OpenLoop(bed, WORKLOAD, 1);
            assertThat(quickest(clients)).isBetween((double) ROUND_TRIP_MS, Double.MAX_VALUE);
            assertThat(bed.bytesSent(0)).isPositive();

            bed.kill(2);
            clients.avoid(List.of(2));
            for (int member = 0; member < 2; member++) bed.delaySends(member, Duration.ofMillis(50));
            assertThat(quickest(clients)).isBetween(ROUND_TRIP_MS + 100.0, Double.MAX_VALUE);

            bed.silence(1);
            CompletableFuture<Result> alone = bed.members().get(0).submit(WORKLOAD.command(0));
            clients.offer(0, Duration.ofMillis(600));
            assertThat(alone).isNotCompleted();
        }
        assertThat(temp).isEmptyDirectory();
    }

    @Test
    void commandsKeepFallingDueThroughAStallAndShowItInTheirLatency() {
        Testbed bed = new SimulatedTestbed(SETUP, 1);
        OpenLoop clients = new OpenLoop(bed, WORKLOAD, 1);
        for (int member = 0; member < 3; member++) bed.delaySends(member, Duration.ofMillis(400));
        clients.offer(2_000, Duration.ofMillis(500));
        clients.drain();
        assertThat(clients.history().due(0, 5)).isCloseTo(1_000, withinPercentage(10));
        assertThat(clients.history().acknowledgements(0, 5)).isZero();
        assertThat(clients.history().latencyMillis(0, 5, 50)).isGreaterThan(800);
    }

    @Test
    void bundlesGiveTheSameLatencyAndTrafficAsSingleCommands() {
        double[] single = medianAndBytes(Integer.MAX_VALUE);
        double[] bundled = medianAndBytes(5_000);
        assertThat(bundled[0]).isCloseTo(single[0], withinPercentage(5));
        assertThat(bundled[1]).isCloseTo(single[1], withinPercentage(5));
    }

    private static double[] medianAndBytes(int submissionRate) {
        Testbed bed = new SimulatedTestbed(Setup.of(Sites.evenlyApart(3, ROUND_TRIP_MS), Protocol.RAFT), 1);
        OpenLoop clients = new OpenLoop(bed, WORKLOAD, 1);
        clients.bundleAbove(submissionRate);
        clients.offer(100, Duration.ofSeconds(3));
        int from = clients.tick();
        clients.offer(50_000, Duration.ofSeconds(1));
        clients.drain();
        double bytes = IntStream.range(0, 3).mapToLong(bed::bytesSent).sum();
        return new double[] {clients.history().latencyMillis(from, clients.tick(), 50), bytes / clients.sent()};
    }

    private static double quickest(OpenLoop clients) {
        int from = clients.tick();
        clients.offer(100, Duration.ofMillis(500));
        clients.drain();
        return clients.history().latencyMillis(from, clients.tick(), 1);
    }
}
