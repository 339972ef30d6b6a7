package io.hedgerow.lab.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class BenchmarkTest {
    /** Answers the oldest command whenever the client has run out of permits. */
    private static final class Polled implements Target {
        final Queue<Completion> open = new ArrayDeque<>();
        boolean acknowledges = true;
        long appliedExtra;
        long applied;
        int mostOpen;

        @Override
        public void submit(byte[] command, Completion completion) {
            open.add(completion);
            mostOpen = Math.max(mostOpen, open.size());
        }

        @Override
        public boolean acquire(Semaphore permits) {
            if (permits.tryAcquire()) return true;
            if (acknowledges) applied++;
            open.remove().ended(acknowledges);
            return permits.tryAcquire();
        }

        @Override
        public void aimAtLeader() {}

        @Override
        public boolean leaderKept() {
            return true;
        }

        @Override
        public List<Long> applied() {
            return List.of(applied + appliedExtra, applied + appliedExtra);
        }
    }

    private final Polled target = new Polled();
    private final Benchmark benchmark = new Benchmark(target, new Workload(Workload.DEFAULT_BYTES));

    @Test
    void eachLevelKeepsNoMoreThanItsCommandsOutstandingAndLeavesNone() throws InterruptedException {
        for (int level : new int[] {8, 1}) {
            target.mostOpen = 0;
            Measurement measurement = measure(level);
            assertThat(target.mostOpen).isEqualTo(level);
            assertThat(target.open).isEmpty();
            assertThat(measurement.sent()).isEqualTo(target.applied);
            assertThat(measurement.allApplied()).isTrue();
        }
    }

    @Test
    void failedCommandsAreErrorsAndNoThroughput() throws InterruptedException {
        target.acknowledges = false;
        Measurement measurement = measure(4);
        assertThat(measurement.opsPerS()).isZero();
        assertThat(measurement.errors()).isPositive().isEqualTo(measurement.sent());
    }

    @Test
    void aCommandAppliedTwiceIsNoticed() throws InterruptedException {
        target.appliedExtra = 1;
        assertThat(measure(4).allApplied()).isFalse();
    }

    private Measurement measure(int level) throws InterruptedException {
        return benchmark.measure(level, Duration.ofMillis(50), Duration.ofMillis(100));
    }
}
