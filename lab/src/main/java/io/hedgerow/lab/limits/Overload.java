package io.hedgerow.lab.limits;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.lab.load.ClosedLoop;
import io.hedgerow.lab.load.KeyValueMachine;
import io.hedgerow.lab.load.Sink;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.local.Pacer;
import io.hedgerow.lab.testbed.LoadHistory;
import io.hedgerow.lab.testbed.OpenLoop;
import io.hedgerow.lab.testbed.RealTestbed;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.lab.testbed.Testbed;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * How three members with a slow state machine fare when offered far more than it can apply, and afterwards.
 *
 * @param peakPerS what a closed loop completes, with no overload
 * @param secondsUntilNormal from the end of the overload until a whole second passes in which no command fails and the
 *     median stays within twice the calm one plus a millisecond; infinite if that took more than half a minute
 */
public record Overload(
        long peakPerS,
        long offeredPerS,
        long completedPerS,
        long percentOfPeak,
        long failedCommands,
        double calmMedianMs,
        double secondsUntilNormal) {

    private static final int TIMES_OFFERED = 10;
    private static final Duration STEP = Duration.ofSeconds(3);
    private static final int NORMAL_TICKS = 10;
    private static final int MAX_RECOVERY_TICKS = 300;

    public static Overload measure(Path tempParent, Consumer<String> progress, int machineRate, Duration time)
            throws IOException, InterruptedException {
        Setup setup = Setup.of(Sites.evenlyApart(3, 0), Protocol.QUEPAXA);
        long nanosPerCommand = TimeUnit.SECONDS.toNanos(1) / machineRate;
        Workload workload = new Workload(Workload.DEFAULT_BYTES);
        try (Testbed bed = RealTestbed.start(setup, tempParent, () -> new SlowMachine(nanosPerCommand))) {
            progress.accept("measuring the peak, and latency at a tenth of it");
            // A quarter of a second of work keeps the machine busy, whatever the latency of the rest.
            int outstanding = machineRate / 4;
            ClosedLoop closed = new ClosedLoop(Sink.of(bed.members().get(0)), workload);
            closed.drive(outstanding, STEP);
            long peak = closed.drive(outstanding, STEP).getTotalCount() / STEP.toSeconds();
            closed.drain();

            OpenLoop clients = new OpenLoop(bed, workload, 1);
            LoadHistory history = clients.history();
            double light = machineRate / 10.0;
            clients.offer(light, STEP);
            clients.drain();
            double calm = history.latencyMillis(0, clients.tick(), 50);

            progress.accept("offering " + machineRate * TIMES_OFFERED + " commands a second");
            int from = clients.tick();
            clients.offer((double) machineRate * TIMES_OFFERED, time);
            int to = clients.tick();
            double secondsUntilNormal = recover(clients, light, 2 * calm + 1);
            clients.drain();
            double completed = history.completedPerSecond(from, to);
            return new Overload(
                    peak,
                    Math.round(history.due(from, to) / LoadHistory.seconds(to - from)),
                    Math.round(completed),
                    Math.round(100 * completed / peak),
                    history.unanswered(from, to),
                    calm,
                    secondsUntilNormal);
        }
    }

    private static double recover(OpenLoop clients, double rate, double normalMillis) {
        LoadHistory history = clients.history();
        int start = clients.tick();
        clients.offer(rate, LoadHistory.TICK);
        int normal = 0;
        // Each tick is judged a tick later, when its commands have had time to end.
        for (int tick = start; tick < start + MAX_RECOVERY_TICKS; tick++) {
            clients.offer(rate, LoadHistory.TICK);
            boolean troubled =
                    history.unanswered(tick, tick + 1) > 0 || history.latencyMillis(tick, tick + 1, 50) > normalMillis;
            normal = troubled ? 0 : normal + 1;
            if (normal == NORMAL_TICKS) return LoadHistory.seconds(tick + 1 - normal - start);
        }
        return Double.POSITIVE_INFINITY;
    }

    private static final class SlowMachine implements StateMachine {
        private final KeyValueMachine state = new KeyValueMachine();
        private final Pacer pacer = new Pacer();
        private final long nanosPerCommand;

        SlowMachine(long nanosPerCommand) {
            this.nanosPerCommand = nanosPerCommand;
        }

        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            pacer.spend(nanosPerCommand);
            return state.apply(command);
        }

        @Override
        public byte[] query(ByteBuffer query) {
            return state.query(query);
        }

        @Override
        public Snapshot snapshot() {
            return state.snapshot();
        }

        @Override
        public void restore(InputStream in) throws IOException {
            state.restore(in);
        }
    }
}
