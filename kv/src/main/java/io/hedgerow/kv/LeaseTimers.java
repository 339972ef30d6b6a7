package io.hedgerow.kv;

import io.hedgerow.api.Consistency;
import io.hedgerow.kv.internal.Command;
import io.hedgerow.kv.internal.LeaseAge;
import io.hedgerow.kv.internal.LeaseState;
import io.hedgerow.kv.internal.tree.Tree;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Proposes the expiry of leases, on every member alike.
 *
 * <p>A timer starts when this member applies a renewal, which is after the holder asked for it, so it never ends
 * early. The proposal names that renewal, so a member that lags or was cut off cannot end a lease renewed since.
 *
 * <p>Timers run on a {@link ServiceClock}, since no holder can renew without a majority. Linearizable reads keep that
 * clock going for as long as there are leases.
 */
final class LeaseTimers {
    private static final long LONGEST_NANOS = Long.MAX_VALUE / 2;
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int MAX_IN_FLIGHT = 1024;

    // The clock runs for two intervals after a probe, so an outage costs a lease a quarter of its life at most.
    private static final int PROBES_PER_LIFE = 8;
    private static final long SHORTEST_PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LONGEST_PROBE_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long NOT_PROBING = Long.MAX_VALUE;

    private static final long AGE_STEP_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final int AGES_PER_COMMAND = 1024;

    /** A lease's timer. Its {@code loggedAge} is how much of its life every member knows to be spent. */
    private record Timer(long due, long id, long renewal, long life, long loggedAge) {}

    private final Scheduler scheduler;
    private final ServiceClock clock;
    private final Map<Long, Timer> byLease = new TreeMap<>();
    private final NavigableMap<Long, Integer> countByLife = new TreeMap<>();
    private final TreeSet<Timer> waiting =
            new TreeSet<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::id));
    private @Nullable Access access;
    private int inFlight;
    private long wakeAt = Long.MAX_VALUE;
    private Runnable cancelWake = () -> {};
    private long probeInterval = NOT_PROBING;
    private Runnable cancelProbe = () -> {};
    private long agesLoggedAt;

    LeaseTimers(Scheduler scheduler) {
        this.scheduler = scheduler;
        clock = new ServiceClock(scheduler);
    }

    synchronized void start(Access opened) {
        access = opened;
        hastenProbes();
        arm();
    }

    synchronized void stop() {
        access = null;
        cancelWake.run();
        cancelProbe.run();
    }

    /** Sets a lease's timer by its latest renewal and logged age, or forgets it if the lease has ended. */
    synchronized void track(long id, @Nullable LeaseState lease) {
        Timer old = byLease.remove(id);
        if (old != null) {
            waiting.remove(old);
            countByLife.computeIfPresent(old.life(), (life, count) -> count == 1 ? null : count - 1);
        }
        if (lease == null) return;
        long life = nanos(lease.lease().timeToLive());
        long age = nanos(Duration.ofMillis(lease.ageMillis()));
        long due = clock.now() + life - age;
        if (old != null && old.renewal() == lease.renewal()) due = Math.min(due, old.due());
        Timer timer = new Timer(due, id, lease.renewal(), life, age);
        byLease.put(id, timer);
        waiting.add(timer);
        countByLife.merge(life, 1, Integer::sum);
        hastenProbes();
        arm();
    }

    synchronized void trackOnly(Tree<Long, LeaseState> leases) {
        for (long id : List.copyOf(byLease.keySet())) track(id, leases.get(id));
        for (LeaseState lease : leases) track(lease.lease().id(), lease);
    }

    synchronized Duration remaining(long id) {
        Timer timer = byLease.get(id);
        return timer == null ? Duration.ZERO : Duration.ofNanos(Math.max(0, timer.due() - clock.now()));
    }

    private static long nanos(Duration time) {
        return Math.max(0, Math.min(LONGEST_NANOS, TimeUnit.NANOSECONDS.convert(time)));
    }

    private long wantedProbeInterval() {
        if (access == null || countByLife.isEmpty()) return NOT_PROBING;
        return Math.max(SHORTEST_PROBE_NANOS, Math.min(LONGEST_PROBE_NANOS, countByLife.firstKey() / PROBES_PER_LIFE));
    }

    private void hastenProbes() {
        if (wantedProbeInterval() >= probeInterval) return;
        cancelProbe.run();
        scheduleProbe();
        clock.runFor(2 * probeInterval);
    }

    private void scheduleProbe() {
        probeInterval = wantedProbeInterval();
        if (probeInterval != NOT_PROBING) cancelProbe = scheduler.schedule(probeInterval, this::probe);
    }

    /** It does not wait for the last probe's answer, so answers come as often over a slow network as over a fast one. */
    private synchronized void probe() {
        // A probe that had begun when it was cancelled must not start a second series.
        cancelProbe.run();
        scheduleProbe();
        if (access == null || probeInterval == NOT_PROBING) return;
        access.guard(access.group().barrier(Consistency.LINEARIZABLE).thenRun(this::reachedMajority));
    }

    private synchronized void reachedMajority() {
        if (access == null || probeInterval == NOT_PROBING) return;
        clock.runFor(2 * probeInterval);
        if (clock.now() - agesLoggedAt >= AGE_STEP_NANOS) logAges(access);
        arm();
    }

    /** Without this a restart would begin every lease afresh, and a long one would outlive any number of upgrades. */
    private void logAges(Access log) {
        agesLoggedAt = clock.now();
        List<LeaseAge> ages = new ArrayList<>();
        for (Timer timer : byLease.values()) {
            long age = timer.life() - (timer.due() - agesLoggedAt);
            if (age - timer.loggedAge() < AGE_STEP_NANOS) continue;
            ages.add(new LeaseAge(timer.id(), timer.renewal(), TimeUnit.NANOSECONDS.toMillis(age)));
        }
        // A failure needs no handling: the next step logs a greater age.
        for (int first = 0; first < ages.size(); first += AGES_PER_COMMAND) {
            log.submit(Command.age(ages.subList(first, Math.min(ages.size(), first + AGES_PER_COMMAND))));
        }
    }

    private void arm() {
        if (access == null || waiting.isEmpty() || inFlight == MAX_IN_FLIGHT) return;
        long due = waiting.first().due();
        if (due >= wakeAt || due > clock.horizon()) return;
        cancelWake.run();
        wakeAt = due;
        cancelWake = scheduler.schedule(Math.max(0, due - clock.now()), this::proposeDue);
    }

    private synchronized void proposeDue() {
        wakeAt = Long.MAX_VALUE;
        while (access != null
                && inFlight < MAX_IN_FLIGHT
                && !waiting.isEmpty()
                && waiting.first().due() <= clock.now()) {
            Timer timer = waiting.first();
            waiting.remove(timer);
            inFlight++;
            access.guard(access.submit(Command.expire(timer.id(), timer.renewal()))
                    .exceptionally(failure -> 0L)
                    .thenRun(() -> settle(timer)));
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
