package io.hedgerow.server.etcd;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Threads for work that is too long for an event loop. On a small machine the JDK's would start one for every task. */
public final class Background {
    private static final long IDLE_SECONDS = 30;

    private Background() {}

    /** One daemon thread, which lives only while there is work. */
    public static Executor thread(String name) {
        return new ThreadPoolExecutor(0, 1, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), work -> {
            Thread thread = new Thread(work, name);
            thread.setDaemon(true);
            return thread;
        });
    }
}
