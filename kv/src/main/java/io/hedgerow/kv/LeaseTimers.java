package io.hedgerow.kv;

import io.hedgerow.kv.internal.Command;
import io.hedgerow.kv.internal.LeaseState;
import io.hedgerow.kv.internal.Tree;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Proposes the expiry of leases, on every member alike.
 *
 * <p>A timer starts when this member applies a renewal, which is after the holder asked for it, so it never ends
 * early. The proposal names that renewal, so a member that lags or was cut off cannot end a lease renewed since.
 */
final class LeaseTimers {
    private static final long LONGEST_NANOS = Long.MAX_VALUE / 2;
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int MAX_IN_FLIGHT = 1024;

    private record Timer(long due, long id, long renewal) {}

    private final Scheduler scheduler;
    private final long origin;
    private final Map<Long, Timer> byLease = new TreeMap<>();
    private final TreeSet<Timer> waiting =
            new TreeSet<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::id));
    private @Nullable Access access;
    private int inFlight;
    private long wakeAt = Long.MAX_VALUE;
    private Runnable cancelWake = () -> {};

    LeaseTimers(Scheduler scheduler) {
        this.scheduler = scheduler;
        origin = scheduler.nanoTime();
    }

    synchronized void start(Access opened) {
        access = opened;
        arm();
    }

    synchronized void stop() {
        access = null;
        cancelWake.run();
    }

    /** Starts a lease's timer if it has a new renewal, or forgets it if it has ended. */
    synchronized void track(long id, @Nullable LeaseState lease) {
        Timer old = byLease.get(id);
        if (old != null) {
            if (lease != null && lease.renewal() == old.renewal()) return;
            waiting.remove(old);
            byLease.remove(id);
        }
        if (lease == null) return;
        long life = Math.min(
                LONGEST_NANOS, TimeUnit.NANOSECONDS.convert(lease.lease().timeToLive()));
        Timer timer = new Timer(now() + Math.max(0, life), id, lease.renewal());
        byLease.put(id, timer);
        waiting.add(timer);
        arm();
    }

    synchronized void trackOnly(Tree<Long, LeaseState> leases) {
        for (long id : List.copyOf(byLease.keySet())) track(id, leases.get(id));
        for (LeaseState lease : leases) track(lease.lease().id(), lease);
    }

    synchronized Duration remaining(long id) {
        Timer timer = byLease.get(id);
        return timer == null ? Duration.ZERO : Duration.ofNanos(Math.max(0, timer.due() - now()));
    }

    private long now() {
        return scheduler.nanoTime() - origin;
    }

    private void arm() {
        if (access == null
                || waiting.isEmpty()
                || inFlight == MAX_IN_FLIGHT
                || waiting.first().due() >= wakeAt) return;
        cancelWake.run();
        wakeAt = waiting.first().due();
        cancelWake = scheduler.schedule(Math.max(0, wakeAt - now()), this::proposeDue);
    }

    private synchronized void proposeDue() {
        wakeAt = Long.MAX_VALUE;
        while (access != null
                && inFlight < MAX_IN_FLIGHT
                && !waiting.isEmpty()
                && waiting.first().due() <= now()) {
            Timer timer = waiting.first();
            waiting.remove(timer);
            inFlight++;
            access.submit(Command.expire(timer.id(), timer.renewal()))
                    .whenComplete((revision, failure) -> settle(timer));
        }
        arm();
    }

    /** A proposal that was applied has removed or replaced its timer. One that is still there must try again. */
    private synchronized void settle(Timer timer) {
        inFlight--;
        if (timer.equals(byLease.get(timer.id()))) scheduler.schedule(RETRY_NANOS, () -> retry(timer));
        arm();
    }

    private synchronized void retry(Timer timer) {
        if (timer.equals(byLease.get(timer.id()))) waiting.add(timer);
        arm();
    }
}
