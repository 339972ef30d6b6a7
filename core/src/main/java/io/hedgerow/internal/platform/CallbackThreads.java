package io.hedgerow.internal.platform;

import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.env.Fuse;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/**
 * Runs callbacks on one thread, the runner. A watchdog looks in now and then while there is work. If steps are waiting
 * and the runner is still in the one that it was in last time, it starts a new runner, and the old one ends when its
 * step returns.
 *
 * <p>There are at most {@link #MAX_RUNNERS} runners. Nothing can overtake the one that takes the last place, so if it
 * waited for a future whose completion is queued behind it, no callback would ever run again. Its {@code join} or
 * {@code get} therefore throws {@link RejectedExecutionException}, and it goes on to the steps that the other runners
 * are waiting for. If it blocks in any other way, later steps wait until some runner's step returns. Thread-safe.
 */
public final class CallbackThreads implements Callbacks {
    static final int MAX_RUNNERS = 256;

    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    /** Where one step blocked, its neighbours are likely to. */
    private static final long HASTY_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    /** A runner that is not waiting for anything may merely lack a processor, so it gets longer. */
    private static final int LOOKS_AT_A_BUSY_RUNNER = 20;

    private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final int MAX_ATTEMPTS = 1000;

    private record Job(int count, IntConsumer step, AtomicInteger started) {
        /** Returns the index of the next step, or -1 if all have started. */
        int claim() {
            int index = started.getAndIncrement();
            return index < count ? index : -1;
        }
    }

    private final String name;
    private final Fuse fuse;
    private final Queue<Job> jobs = new ConcurrentLinkedQueue<>();
    private final Set<Thread> runners = ConcurrentHashMap.newKeySet();
    private final Thread watchdog;
    private volatile Runner runner;
    private volatile boolean watchdogAsleep;
    private volatile boolean closed;

    /** Starts two threads, whose names begin with {@code name}. */
    public CallbackThreads(String name, Fuse fuse) {
        this.fuse = fuse;
        this.name = name;
        watchdog = Threads.create(name + "-watch", this::watch);
        runner = new Runner();
        runner.appoint();
        try {
            watchdog.start();
        } catch (Error failure) {
            close();
            throw failure;
        }
    }

    @Override
    public void forEach(int count, IntConsumer step) {
        if (count <= 0) return;
        try {
            handOver(new Job(count, step, new AtomicInteger()));
        } catch (Error failure) {
            fuse.blow(failure); // the caller may be a future's callback, which would swallow it
            throw failure;
        }
    }

    private void handOver(Job job) {
        if (!closed) {
            jobs.add(job);
            Runner current = runner;
            if (current.asleep) LockSupport.unpark(current.thread);
            if (watchdogAsleep) LockSupport.unpark(watchdog);
            if (!closed) return;
            jobs.remove(job); // the threads may have ended before they could see it
        }
        for (int index = job.claim(); index >= 0; index = job.claim()) run(job, index);
    }

    /** Waits up to two seconds for the steps that were handed over, unless one of them is the caller. */
    public void close() {
        closed = true;
        LockSupport.unpark(runner.thread);
        LockSupport.unpark(watchdog);
        if (runners.contains(Thread.currentThread())) return;
        long deadline = System.nanoTime() + CLOSE_NANOS;
        Threads.awaitEnd(watchdog, deadline);
        for (Thread thread : runners) Threads.awaitEnd(thread, deadline);
    }

    /** A step completes a future, which nothing else will do now. So it is tried again while the heap is full. */
    private void run(Job job, int index) {
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            try {
                job.step.accept(index);
                return;
            } catch (Throwable failure) {
                fuse.blow(failure);
                if (!(failure instanceof OutOfMemoryError)) return;
                LockSupport.parkNanos(this, LOOK_NANOS);
            }
        }
    }

    private void watch() {
        long seen = -1;
        int looks = 0;
        long pause = LOOK_NANOS;
        while (!closed || !jobs.isEmpty()) {
            LockSupport.parkNanos(this, pause);
            pause = LOOK_NANOS;
            Runner current = runner;
            long progress = current.progress.get();
            looks = progress == seen ? looks + 1 : 0;
            seen = progress;
            if (looks == 0) continue;
            if (jobs.isEmpty()) {
                sleepUntilWork();
                seen = -1;
            } else if (progress % 2 == 1
                    && hasRoom()
                    && (looks >= LOOKS_AT_A_BUSY_RUNNER || current.thread.getState() != Thread.State.RUNNABLE)) {
                replaceRunner();
                seen = 1; // the new runner's first step
                looks = 0;
                pause = HASTY_LOOK_NANOS;
            }
        }
    }

    private void sleepUntilWork() {
        watchdogAsleep = true;
        if (jobs.isEmpty() && !closed) LockSupport.park(this);
        watchdogAsleep = false;
    }

    private boolean hasRoom() {
        runners.removeIf(thread -> !thread.isAlive());
        return runners.size() < MAX_RUNNERS;
    }

    private void replaceRunner() {
        Thread replaced = runner.thread;
        try {
            Runner next = new Runner();
            runner = next;
            next.appoint();
        } catch (Error failure) {
            fuse.blow(failure); // the old runner stays, to end the open calls when it can
        }
        LockSupport.unpark(replaced); // its step may have returned just now
    }

    private final class Runner {
        final Thread thread;
        /** Grows as each step starts and ends, so it is odd during one. */
        final AtomicLong progress = new AtomicLong();

        volatile boolean asleep;
        volatile boolean appointed;

        /** Starts the thread, which waits to be appointed. */
        Runner() {
            if (runners.size() < MAX_RUNNERS - 1) {
                thread = Threads.create(name, this::run);
                thread.start();
            } else {
                thread = Threads.startWithWaitCheck(name, this::run, this::checkMayWait);
            }
            runners.add(thread);
        }

        private void checkMayWait() {
            // In this order, since the room that is seen to be gone may have gone to this runner's successor.
            if (hasRoom() || runner != this) return;
            throw new RejectedExecutionException((MAX_RUNNERS - 1) + " callbacks are blocked already, so this one"
                    + " may not wait; chain futures with thenCompose, or block on an executor of your own");
        }

        private void run() {
            while (!appointed) LockSupport.park(this);
            while (runner == this) {
                boolean lastLook = closed;
                Job job = jobs.peek();
                if (job != null) runStep(job);
                else if (lastLook) return;
                else sleep();
            }
        }

        void appoint() {
            appointed = true;
            LockSupport.unpark(thread);
        }

        private void runStep(Job job) {
            int index = job.claim();
            if (index < 0 || index == job.count - 1) jobs.remove(job);
            if (index < 0) return;
            progress.lazySet(progress.getPlain() + 1);
            CallbackThreads.this.run(job, index);
            progress.lazySet(progress.getPlain() + 1);
            Thread.interrupted(); // one callback's interrupt is not meant for the next
        }

        private void sleep() {
            asleep = true;
            if (jobs.isEmpty() && !closed && runner == this) LockSupport.park(this);
            asleep = false;
        }
    }
}
