package io.hedgerow.sim.internal.world;

import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.env.ShardEnvironment;
import io.hedgerow.internal.settings.Sharding;
import io.hedgerow.sim.hardware.NodeThread;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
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
    private final Map<SimulatedThread, NodeThread> threads = new LinkedHashMap<>();
    private final Fuse fuse = new Fuse(this::stopAtOnce);
    private final SimulatedThread loopThread;
    private final Executor logWriter;
    private final Executor fileWorker;
    private final Executor snapshotWriter;
    private final Executor background;
    private final List<Executor> appliers = new ArrayList<>();
    private final Executor diskApplier;
    private final Loop loop;
    private final Callbacks callbacks;
    private final SimulatedTransport transport;
    private final Disk disk;
    private @Nullable Throwable escaped;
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
        loopThread = newThread(NodeThread.LOOP, this::runGuarded);
        logWriter = newWorker(NodeThread.LOG_WRITER);
        fileWorker = newWorker(NodeThread.FILE_WORKER);
        snapshotWriter = newWorker(NodeThread.SNAPSHOT_WRITER);
        background = newWorker(NodeThread.BACKGROUND);
        loop = new EventLoop(loopThread);
        callbacks = newCallbacks();
        for (int i = 0; i < APPLY_THREADS; i++) appliers.add(newWorker(NodeThread.APPLY));
        diskApplier = newWorker(NodeThread.APPLY);
        transport = new SimulatedTransport(network, computer, loopThread);
        disk = computer.disk().mount(() -> dead);
    }

    private SimulatedThread newThread(NodeThread kind, Consumer<Runnable> runner) {
        SimulatedThread thread = new SimulatedThread(computer, runner);
        threads.put(thread, kind);
        return thread;
    }

    private Executor newWorker(NodeThread kind) {
        SimulatedThread thread = newThread(kind, this::runGuarded);
        return task -> handOver(thread, task);
    }

    /** Like the real threads, it blows the fuse itself: the caller may be a future's callback, which swallows errors. */
    private void handOver(SimulatedThread thread, Runnable task) {
        mayFailToHandOver("as a task is handed over");
        thread.execute(task);
    }

    private void mayFailToHandOver(String where) {
        try {
            timeline.mayThrow(where);
        } catch (InjectedError error) {
            fuse.blow(error);
            throw error;
        }
    }

    /** The fuse would make a restart of any failure. One that is not the JVM's is a bug, and ends the run. */
    private void runGuarded(Runnable task) {
        Runnable watched = () -> {
            try {
                task.run();
            } catch (RuntimeException | Error failure) {
                if (Fuse.isFatal(failure)) throw failure;
                escaped = failure;
            }
        };
        fuse.run(task instanceof Fuse.Release ? (Fuse.Release) watched::run : watched);
        Throwable failure = escaped;
        escaped = null;
        if (failure instanceof Error error) throw error;
        if (failure instanceof RuntimeException exception) throw exception;
    }

    private void stopAtOnce() {
        callOffErrors();
        transport.close();
        loopThread.execute((Fuse.Release) fuse::announce);
    }

    /** Throws an {@link InjectedError} from a coming call of such a thread on the world around it; 1 for the next. */
    public void throwError(NodeThread kind, int calls) {
        threads.forEach((thread, itsKind) -> {
            if (itsKind == kind) thread.throwErrorAfter(calls);
        });
    }

    public void callOffErrors() {
        threads.keySet().forEach(thread -> thread.throwErrorAfter(0));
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
        for (SimulatedThread thread : threads.keySet()) thread.setFrozen(frozen);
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
        threads.keySet().forEach(SimulatedThread::stop);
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
        return appliers.get(Sharding.spread(group, APPLY_THREADS));
    }

    @Override
    public Executor diskApplier(long group) {
        return diskApplier;
    }

    @Override
    public Callbacks callbacks() {
        return callbacks;
    }

    @Override
    public Environment startShard(int index) {
        Loop own = new EventLoop(newThread(NodeThread.LOOP, this::runGuarded));
        return new ShardEnvironment(this, own, random.split(), newCallbacks());
    }

    private Callbacks newCallbacks() {
        SimulatedThread thread = newThread(NodeThread.CALLBACKS, Runnable::run);
        return (count, step) -> runCallbacks(thread, count, step);
    }

    private void runCallbacks(SimulatedThread callbackThread, int count, IntConsumer step) {
        mayFailToHandOver("as a callback is handed over");
        Runnable all = () -> {
            for (int i = 0; i < count && !dead; i++) runCallback(step, i);
        };
        if (closed) all.run();
        else callbackThread.execute(all);
    }

    /** As on the real thread, a step that ran out of memory is run again, or its future would never end. */
    private void runCallback(IntConsumer step, int index) {
        try {
            step.accept(index);
        } catch (InjectedError error) {
            fuse.blow(error);
            step.accept(index);
        }
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public long timeOfDayMicros() {
        return computer.timeOfDayMicros();
    }

    @Override
    public Disk disk() {
        return disk;
    }

    /** Lets time pass, since the caller is on the thread that everything else runs on. */
    @Override
    public <T> T await(CompletableFuture<T> future) {
        if (timeline.isWorking()) throw timeline.refuseToWait();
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
        threads.forEach((thread, kind) -> {
            if (kind != NodeThread.CALLBACKS) thread.stop();
        });
    }

    private long clock() {
        return clockOffset + computer.clock() + timeline.spent();
    }

    private final class EventLoop implements Loop {
        private final SimulatedThread thread;

        EventLoop(SimulatedThread thread) {
            this.thread = thread;
        }

        @Override
        public Fuse fuse() {
            return fuse;
        }

        @Override
        public <T> CompletableFuture<T> newFuture() {
            return new SimulatedFuture<>(timeline);
        }

        @Override
        public long nanoTime() {
            timeline.mayThrow("as the clock is read");
            return clock();
        }

        @Override
        public Timer schedule(long delayNanos, Runnable task) {
            Alarm alarm = new Alarm(thread, nanoTime() + delayNanos, task);
            timeline.after(timeline.spent() + computer.trueNanos(delayNanos), alarm);
            return alarm;
        }

        @Override
        public void execute(Runnable task) {
            handOver(thread, task);
        }
    }

    private final class Alarm implements Loop.Timer, Runnable {
        private final SimulatedThread thread;
        private final long deadline;
        private @Nullable Runnable task;

        Alarm(SimulatedThread thread, long deadline, Runnable task) {
            this.thread = thread;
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
            long early = deadline - clock(); // the clock may have slowed since the alarm was set
            if (early > 0) timeline.after(computer.trueNanos(early), this);
            else thread.execute(this::ring);
        }

        private void ring() {
            if (task != null) task.run();
        }
    }
}
