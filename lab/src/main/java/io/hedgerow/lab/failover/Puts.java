package io.hedgerow.lab.failover;

import io.hedgerow.lab.testbed.LoadHistory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Writes at even intervals, to each target in turn, whether or not earlier ones were answered. A client that waited for
 * its answers would stay stuck behind the writes that a fault swallows, and make the pause look longer than it is.
 */
final class Puts implements AutoCloseable {
    private static final int KEYS = 1_000;

    private final Servers servers;
    private final LoadHistory history = new LoadHistory();
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final Map<Long, CompletableFuture<?>> open = new ConcurrentHashMap<>();
    private final long origin = System.nanoTime();
    private final long intervalNanos;
    private volatile List<Integer> targets;
    private long sent;

    Puts(Servers servers, int perSecond) {
        this.servers = servers;
        intervalNanos = TimeUnit.SECONDS.toNanos(1) / perSecond;
        targets = servers.members();
        clock.scheduleAtFixedRate(this::send, 0, intervalNanos, TimeUnit.NANOSECONDS);
    }

    private void send() {
        long due = sent * intervalNanos;
        List<Integer> members = targets;
        history.offered(tickAt(due), 1);
        CompletableFuture<?> put = servers.endpoint(members.get((int) (sent % members.size())))
                .put(sent % KEYS)
                .thenRun(() -> history.acknowledged(1, due, System.nanoTime() - origin));
        long number = sent++;
        open.put(number, put);
        put.whenComplete((reply, failure) -> open.remove(number));
    }

    void aimAt(List<Integer> members) {
        targets = members;
    }

    /** The tick of {@link #history} that is running. */
    int tick() {
        return tickAt(System.nanoTime() - origin);
    }

    LoadHistory history() {
        return history;
    }

    private static int tickAt(long nanos) {
        return (int) (nanos / LoadHistory.TICK.toNanos());
    }

    /** Stops sending, and waits until every write has ended. */
    @Override
    public void close() {
        // As the last task, so that no write is sent after it.
        CompletableFuture.runAsync(clock::shutdown, clock).join();
        CompletableFuture.allOf(open.values().toArray(CompletableFuture<?>[]::new))
                .exceptionally(failure -> null)
                .join();
    }
}
