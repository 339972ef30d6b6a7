package io.hedgerow.internal.platform;

import io.hedgerow.internal.env.Fuse;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One thread that runs tasks in order. A hand-off takes no lock, and makes a system call only if the thread sleeps. */
final class Worker implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

    private final Queue<Runnable> tasks = new MpscUnboundedAtomicArrayQueue<>(256);
    private final AtomicBoolean asleep = new AtomicBoolean();
    private final Fuse fuse;
    private final Thread thread;
    private volatile boolean stopped;

    Worker(String name, Fuse fuse) {
        this.fuse = fuse;
        thread = Threads.create(name, this::run);
        thread.start();
    }

    @Override
    public void execute(Runnable task) {
        if (stopped) return;
        try {
            tasks.add(task);
        } catch (Error failure) {
            fuse.blow(failure); // a later task must not run without this one
            throw failure;
        }
        if (asleep.get() && asleep.compareAndSet(true, false)) LockSupport.unpark(thread);
    }

    /** Lets the running task finish, and drops the rest. */
    void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    /** Waits for the thread to end, and interrupts it if it has not by the deadline. */
    void awaitEnd(long deadline) {
        if (thread == Thread.currentThread() || Threads.awaitEnd(thread, deadline)) return;
        LOG.warn("{} is still busy as its node closes, and is being interrupted", thread.getName());
        thread.interrupt();
        Threads.awaitEnd(thread, System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(200));
    }

    private void run() {
        while (!stopped) {
            Runnable task = tasks.poll();
            if (task == null) sleep();
            else runGuarded(task);
        }
        tasks.clear();
    }

    private void sleep() {
        Thread.interrupted(); // a flag that is set would turn parking into spinning
        asleep.set(true);
        if (tasks.isEmpty() && !stopped) LockSupport.park(this);
        asleep.set(false);
    }

    private void runGuarded(Runnable task) {
        fuse.run(task);
        Thread.interrupted(); // a flag that one state machine left set would close the next one's FileChannel
    }
}
