package io.hedgerow.fuzz;

import io.hedgerow.kv.Scheduler;
import io.hedgerow.sim.internal.world.Network;
import io.hedgerow.sim.internal.world.SimulatedComputer;
import io.hedgerow.sim.internal.world.SimulatedProcess;
import io.hedgerow.sim.internal.world.Timeline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Simulated time, network and disks for one input, so that nothing in it can reach a real address or file. Whatever
 * escapes from a node's thread is thrown at the test.
 */
final class World implements Scheduler {
    private static final long MAX_STEPS = 200_000;

    private final Timeline timeline = new Timeline(1, null);
    private final Network network = new Network(link -> {});
    private int processes;

    SimulatedComputer computer(String name) {
        return new SimulatedComputer(timeline, name);
    }

    SimulatedProcess process(SimulatedComputer computer) {
        return new SimulatedProcess(computer, network, ++processes);
    }

    void runFor(Duration time) {
        long deadline = timeline.now() + time.toNanos();
        boolean busy = true;
        while (busy) busy = step(deadline);
    }

    /** Runs until the future ends or three seconds have passed, and returns whether it succeeded. */
    boolean succeeds(CompletableFuture<?> future) {
        long deadline = timeline.now() + TimeUnit.SECONDS.toNanos(3);
        boolean busy = true;
        while (busy && !future.isDone()) busy = step(deadline);
        return future.isDone() && !future.isCompletedExceptionally();
    }

    <T> T await(CompletableFuture<T> future) {
        if (!succeeds(future) && !future.isDone()) throw new AssertionError("a call did not end");
        return future.join();
    }

    @Override
    public long nanoTime() {
        return timeline.now();
    }

    @Override
    public Runnable schedule(long delayNanos, Runnable task) {
        AtomicBoolean cancelled = new AtomicBoolean();
        timeline.after(delayNanos, () -> {
            if (!cancelled.get()) task.run();
        });
        return () -> cancelled.set(true);
    }

    private boolean step(long deadline) {
        if (timeline.steps() > MAX_STEPS) throw new AssertionError("still busy after " + MAX_STEPS + " steps");
        return timeline.step(deadline);
    }
}
