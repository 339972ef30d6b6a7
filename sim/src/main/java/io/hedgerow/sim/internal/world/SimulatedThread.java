package io.hedgerow.sim.internal.world;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Runs tasks in order, each some random time after it could have. */
final class SimulatedThread implements Executor {
    private static final int MAX_TASKS_PER_TURN = 64;

    private final SimulatedComputer computer;
    private final Timeline timeline;
    private final Consumer<Runnable> runner;
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final Runnable turn = this::takeTurn;
    private boolean turnIsDue;
    private boolean running;
    private boolean frozen;
    private boolean stopped;
    private long busyUntil;
    private int callsUntilError;

    /** Each task is passed to {@code runner}, which runs it. */
    SimulatedThread(SimulatedComputer computer, Consumer<Runnable> runner) {
        this.runner = runner;
        this.computer = computer;
        this.timeline = computer.timeline;
    }

    @Override
    public void execute(Runnable task) {
        if (running || timeline.spent() == 0) enqueue(task);
        else timeline.after(timeline.spent(), () -> enqueue(task));
    }

    void setFrozen(boolean frozen) {
        this.frozen = frozen;
        wake();
    }

    void stop() {
        stopped = true;
        tasks.clear();
    }

    /** Zero calls it off. */
    void throwErrorAfter(int calls) {
        callsUntilError = calls;
    }

    void mayThrow(String where) {
        if (callsUntilError == 0 || --callsUntilError > 0) return;
        timeline.note(computer.name(), "gets an Error " + where);
        throw new InjectedError(where);
    }

    void run(Runnable task) {
        runner.accept(task);
    }

    private void enqueue(Runnable task) {
        if (stopped) return;
        tasks.add(task);
        wake();
    }

    private void wake() {
        if (turnIsDue || frozen || tasks.isEmpty()) return;
        turnIsDue = true;
        timeline.after(Math.max(busyUntil - timeline.now(), computer.nextWakeDelay()), turn);
    }

    private void takeTurn() {
        long spent = 0;
        running = true;
        for (int left = MAX_TASKS_PER_TURN; left > 0 && spent == 0 && !frozen && !tasks.isEmpty(); left--) {
            spent = timeline.work(this, tasks.remove());
        }
        running = false;
        busyUntil = timeline.now() + spent;
        turnIsDue = false;
        wake();
    }
}
