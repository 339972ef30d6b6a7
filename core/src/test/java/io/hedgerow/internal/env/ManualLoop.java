package io.hedgerow.internal.env;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/** A loop whose tasks run, and whose time passes, only when a test says so. */
public final class ManualLoop implements Loop {
    private record Scheduled(long time, Runnable task) {}

    private final Fuse fuse = new Fuse(() -> {});
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final PriorityQueue<Scheduled> timers = new PriorityQueue<>(Comparator.comparingLong(Scheduled::time));
    private long now = 1;

    public void runAll() {
        while (!tasks.isEmpty()) tasks.remove().run();
    }

    public void pass(Duration time) {
        long end = now + time.toNanos();
        runAll();
        while (!timers.isEmpty() && timers.element().time <= end) {
            now = timers.element().time;
            timers.remove().task.run();
            runAll();
        }
        now = end;
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public Timer schedule(long delayNanos, Runnable task) {
        Scheduled timer = new Scheduled(now + delayNanos, task);
        timers.add(timer);
        return () -> timers.removeIf(other -> other == timer);
    }

    @Override
    public Fuse fuse() {
        return fuse;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }
}
