package io.hedgerow.sim.internal.world;

import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One run of a node on a computer, from its start until it closes or dies. */
public final class SimulatedProcess implements Environment {
    private static final int APPLY_THREADS = 2;
    private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(1);

    final SimulatedComputer computer;
    private final Timeline timeline;
    private final SplittableRandom random;
    private final long clockOffset;
    private final List<SimulatedThread> threads = new ArrayList<>();
    private final SimulatedThread loopThread;
    private final SimulatedThread logWriter;
    private final SimulatedThread fileWorker;
    private final SimulatedThread snapshotWriter;
    private final SimulatedThread background;
    private final SimulatedThread callbackThread;
    private final List<SimulatedThread> appliers = new ArrayList<>();
    private final Loop loop = new EventLoop();
    private final Callbacks callbacks = this::runCallbacks;
    private final SimulatedTransport transport;
    private final Disk disk;
    private boolean closed;
    private boolean dead;
    private boolean frozen;

    /** Powers the computer on, if it is off. The number tells this process from the computer's earlier ones. */
    public SimulatedProcess(SimulatedComputer computer, Network network, int number) {
        this.computer = computer;
        timeline = computer.timeline;
        computer.powered = true;
        random = timeline.random("process " + computer.name() + " " + number);
        clockOffset = random.nextLong(1, 1L << 50);
        loopThread = newThread();
        logWriter = newThread();
        fileWorker = newThread();
        snapshotWriter = newThread();
        background = newThread();
        callbackThread = newThread();
        for (int i = 0; i < APPLY_THREADS; i++) appliers.add(newThread());
        transport = new SimulatedTransport(network, computer, loopThread);
        disk = computer.disk().mount(() -> dead);
    }

    private SimulatedThread newThread() {
        SimulatedThread thread = new SimulatedThread(computer);
        threads.add(thread);
        return thread;
    }

    public Transport transport() {
        return transport;
    }

    /** The thread on which the log prepares its next segment. */
    public Executor background() {
        return background;
    }

    /** Stops or resumes every thread. The clock runs on, and the kernel still accepts connections and bytes. */
    public void setFrozen(boolean frozen) {
        this.frozen = frozen;
        for (SimulatedThread thread : threads) thread.setFrozen(frozen);
    }

    public boolean isFrozen() {
        return frozen;
    }

    public boolean isDead() {
        return dead;
    }

    /** Ends the process at once. Its peers see their connections close, and what it wrote stays in the page cache. */
    public void kill() {
        dead = true;
        threads.forEach(SimulatedThread::stop);
        transport.close();
    }

    /** Ends the process, if it still runs, by cutting the power. Its peers hear nothing, and unsynced writes may be lost. */
    public void cutPower() {
        computer.powered = false;
        kill();
        computer.disk().losePower();
    }

    @Override
    public Loop loop() {
        return loop;
    }

    @Override
    public Executor logWriter() {
        return logWriter;
    }

    @Override
    public Executor fileWorker() {
        return fileWorker;
    }

    @Override
    public Executor snapshotWriter() {
        return snapshotWriter;
    }

    @Override
    public Executor applier(long group) {
        return appliers.get(Math.floorMod(group, APPLY_THREADS));
    }

    @Override
    public Callbacks callbacks() {
        return callbacks;
    }

    private void runCallbacks(int count, IntConsumer step) {
        Runnable all = () -> {
            for (int i = 0; i < count && !dead; i++) step.accept(i);
        };
        if (closed) all.run();
        else callbackThread.execute(all);
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public Disk disk() {
        return disk;
    }

    /** Lets time pass, since the caller is on the thread that everything else runs on. */
    @Override
    public <T> T await(CompletableFuture<T> future) {
        if (timeline.isWorking()) throw new IllegalStateException("a node's own thread must not block");
        long deadline = timeline.now() + PATIENCE_NANOS;
        while (!dead && !future.isDone()) {
            if (!timeline.step(deadline)) throw new AssertionError("a call still blocks after a simulated minute");
        }
        if (dead) throw new CompletionException(new IOException(computer.name() + "'s process has died"));
        return future.join();
    }

    @Override
    public void close() {
        closed = true;
        for (SimulatedThread thread : threads) {
            if (thread != callbackThread) thread.stop();
        }
    }

    private final class EventLoop implements Loop {
        @Override
        public long nanoTime() {
            return clockOffset + computer.clock() + timeline.spent();
        }

        @Override
        public Timer schedule(long delayNanos, Runnable task) {
            Alarm alarm = new Alarm(nanoTime() + delayNanos, task);
            timeline.after(timeline.spent() + computer.trueNanos(delayNanos), alarm);
            return alarm;
        }

        @Override
        public void execute(Runnable task) {
            loopThread.execute(task);
        }
    }

    private final class Alarm implements Loop.Timer, Runnable {
        private final long deadline;
        private @Nullable Runnable task;

        Alarm(long deadline, Runnable task) {
            this.deadline = deadline;
            this.task = task;
        }

        @Override
        public void cancel() {
            task = null;
        }

        @Override
        public void run() {
            if (task == null) return;
            long early = deadline - loop.nanoTime(); // the clock may have slowed since the alarm was set
            if (early > 0) timeline.after(computer.trueNanos(early), this);
            else loopThread.execute(this::ring);
        }

        private void ring() {
            if (task != null) task.run();
        }
    }
}
