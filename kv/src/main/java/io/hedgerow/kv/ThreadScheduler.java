package io.hedgerow.kv;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The real clock, a daemon thread, and a few more while there are reads from disk. An {@link Error} may leave a step half done, so nothing runs after one. */
final class ThreadScheduler implements Scheduler {
    private static final Logger LOG = LoggerFactory.getLogger(ThreadScheduler.class);
    private static final int READERS = 4;
    private static final int BRIEF_READERS = 8;
    private static final long IDLE_SECONDS = 30;

    private final ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(
            1, work -> newThread(work, "hedgerow-kv"), new ThreadPoolExecutor.DiscardPolicy());

    private final ThreadPoolExecutor readers = newPool(READERS, "hedgerow-kv-read");
    private final ThreadPoolExecutor briefReaders = newPool(BRIEF_READERS, "hedgerow-kv-get");
    private final CompletableFuture<Void> stopped;

    /** {@code stopped} is failed with the first {@link Error}. */
    ThreadScheduler(CompletableFuture<Void> stopped) {
        this.stopped = stopped;
        executor.setRemoveOnCancelPolicy(true);
    }

    /** After a close its tasks still run, so that their callers hear that the store has gone. */
    private static ThreadPoolExecutor newPool(int threads, String name) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads,
                threads,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                work -> newThread(work, name),
                (task, closed) -> task.run());
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private static Thread newThread(Runnable work, String name) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public Runnable schedule(long delayNanos, Runnable task) {
        Future<?> scheduled = executor.schedule(() -> run(task), delayNanos, TimeUnit.NANOSECONDS);
        return () -> scheduled.cancel(false);
    }

    @Override
    public void offload(Runnable task) {
        readers.execute(() -> run(task));
    }

    @Override
    public void offloadBrief(Runnable task) {
        briefReaders.execute(() -> run(task));
    }

    private void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException failure) {
            LOG.error("A background task of the key-value store failed", failure);
        } catch (Error fatal) {
            executor.getQueue().clear();
            executor.shutdown();
            stopped.completeExceptionally(fatal);
            LOG.error("The key-value store has stopped", fatal);
        }
    }

    @Override
    public void close() {
        executor.shutdownNow();
        readers.shutdown();
        briefReaders.shutdown();
    }
}
