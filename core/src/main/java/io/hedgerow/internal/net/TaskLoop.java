package io.hedgerow.internal.net;

import io.netty.channel.SingleThreadEventLoop;
import java.util.Queue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * An event loop for tasks and timers, with no sockets. A hand-off takes no lock, whereas Netty 4.1's only such loop,
 * {@code DefaultEventLoop}, takes one for each task.
 */
final class TaskLoop extends SingleThreadEventLoop {
    /** How long a stream of tasks may keep a timer waiting. */
    private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final int QUEUE_CHUNK = 1024;

    private volatile @Nullable Thread runner;

    TaskLoop(ThreadFactory threads) {
        super(null, threads, /* addTaskWakesUp= */ false);
    }

    @Override
    protected Queue<Runnable> newTaskQueue(int maxPendingTasks) {
        return new MpscUnboundedAtomicArrayQueue<>(QUEUE_CHUNK);
    }

    @Override
    protected void run() {
        runner = Thread.currentThread();
        do {
            if (!hasTasks() && !isShuttingDown()) sleep();
            runAllTasks(TURN_NANOS);
        } while (!confirmShutdown());
    }

    /** Netty calls this after it has queued a task, so a thread that has just found none will not stay parked. */
    @Override
    protected void wakeup(boolean inEventLoop) {
        if (!inEventLoop) LockSupport.unpark(runner);
    }

    private void sleep() {
        Thread.interrupted(); // a flag that is set would turn parking into spinning
        long untilNextTimer = nextScheduledTaskNano();
        if (untilNextTimer < 0) LockSupport.park(this);
        else LockSupport.parkNanos(this, untilNextTimer);
    }
}
