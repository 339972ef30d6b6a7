package io.hedgerow.lab.limits;

import io.hedgerow.api.Group;
import io.hedgerow.api.Protocol;
import io.hedgerow.lab.load.ClosedLoop;
import io.hedgerow.lab.load.KeyValueMachine;
import io.hedgerow.lab.load.Sink;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.testbed.LoadHistory;
import io.hedgerow.lab.testbed.OpenLoop;
import io.hedgerow.lab.testbed.RealTestbed;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.lab.testbed.Testbed;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Latency under a steady load, while no snapshot is taken and while all three members take one after another. */
public record SnapshotLatency(int stateMib, int offeredPerS, long snapshotsTaken, List<Spell> spells) {
    private static final int VALUE_BYTES = 1 << 10;
    private static final int KEYS = 1 << 16;
    private static final int OUTSTANDING_WHILE_FILLING = 1_024;

    public record Spell(String during, double medianMs, double p99Ms, double slowestMs) {}

    public static SnapshotLatency measure(Path tempParent, Consumer<String> progress, int rate, Duration time)
            throws IOException, InterruptedException {
        Workload workload = new Workload(VALUE_BYTES);
        Setup setup = Setup.of(Sites.evenlyApart(3, 0), Protocol.QUEPAXA);
        try (Testbed bed = RealTestbed.start(
                setup, tempParent, KeyValueMachine::new, builder -> builder.snapshotAfterBytes(Long.MAX_VALUE))) {
            progress.accept("filling the state and warming up");
            ClosedLoop filler = new ClosedLoop(Sink.of(bed.members().get(0)), workload);
            while (filler.sent() < KEYS) filler.drive(OUTSTANDING_WHILE_FILLING, LoadHistory.TICK);
            filler.drain();
            OpenLoop clients = new OpenLoop(bed, workload, 1);
            whileSnapshotting(bed, clients, rate, time);

            progress.accept("measuring with no snapshot, and then with one after another");
            int calm = clients.tick();
            clients.offer(rate, time);
            int busy = clients.tick();
            long taken = whileSnapshotting(bed, clients, rate, time);
            int end = clients.tick();
            clients.drain();
            return new SnapshotLatency(
                    (KEYS * VALUE_BYTES) >> 20,
                    rate,
                    taken,
                    List.of(
                            spell("calm", clients.history(), calm, busy),
                            spell("snapshots", clients.history(), busy, end)));
        }
    }

    /** Returns how many snapshots each member took. */
    private static long whileSnapshotting(Testbed bed, OpenLoop clients, int rate, Duration time) {
        long taken = 0;
        for (int end = clients.tick() + LoadHistory.ticksIn(time); clients.tick() < end; taken++) {
            CompletableFuture<Void> all = CompletableFuture.allOf(
                    bed.members().stream().map(Group::snapshot).toArray(CompletableFuture<?>[]::new));
            do {
                clients.offer(rate, LoadHistory.TICK);
            } while (!all.isDone());
            all.join();
        }
        return taken;
    }

    private static Spell spell(String name, LoadHistory history, int from, int to) {
        return new Spell(
                name,
                history.latencyMillis(from, to, 50),
                history.latencyMillis(from, to, 99),
                history.latencyMillis(from, to, 100));
    }
}
