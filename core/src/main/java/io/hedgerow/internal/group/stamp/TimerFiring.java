package io.hedgerow.internal.group.stamp;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.context.Timers;
import io.hedgerow.internal.group.intake.Intake;
import io.hedgerow.internal.history.CommandList;
import io.hedgerow.internal.shared.ClusterClock;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Puts a request in the log for each timer that is due. The leader does so at once, and the others if it does not. Nothing
 * here bears on safety, since a request that finds no timer due does nothing. It belongs to the loop.
 */
public final class TimerFiring {
    private static final int MOST_AT_ONCE = 4096;
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    /** The members' clocks may be set while this one sleeps. */
    private static final long LONGEST_SLEEP_MICROS = TimeUnit.SECONDS.toMicros(5);

    private static final byte[] NO_BYTES = {};

    private final ReplicaLoop loop;
    private final Role role;
    private final Replay replay;
    private final GroupClock clock;
    private final Timers timers;
    private final Intake intake;
    private final Executor afterApplying;

    private boolean requesting;
    private long retryAt;
    private long seenFired;
    /** Since when some timer has been due and none has fired. */
    private long neglectedSince = Host.NEVER;

    /** {@code afterApplying} runs a task on the loop, once the batches that are in the history by now have been applied. */
    public TimerFiring(
            ReplicaLoop loop,
            Role role,
            Replay replay,
            GroupClock clock,
            Timers timers,
            Intake intake,
            Executor afterApplying) {
        this.loop = loop;
        this.role = role;
        this.replay = replay;
        this.clock = clock;
        this.timers = timers;
        this.intake = intake;
        this.afterApplying = afterApplying;
    }

    public void step(long now) {
        long earliest = timers.earliest();
        if (earliest == Timers.NONE || requesting || !replay.isDone()) {
            neglectedSince = Host.NEVER;
            return;
        }
        long micros = clock.micros(now);
        if (micros < earliest) {
            neglectedSince = Host.NEVER;
            long sleep = micros == ClusterClock.UNKNOWN ? LONGEST_SLEEP_MICROS : earliest - micros;
            loop.wakeBy(now + TimeUnit.MICROSECONDS.toNanos(Math.min(sleep, LONGEST_SLEEP_MICROS)));
            return;
        }
        if (neglectedSince == Host.NEVER || timers.fired() != seenFired) neglectedSince = now;
        seenFired = timers.fired();
        long patience = role.leader() == role.self() ? 0 : PATIENCE_NANOS + 4 * role.longestRoundTrip();
        if (!loop.isDue(Math.max(neglectedSince + patience, retryAt), now)) return;
        requesting = true;
        // A batch that waits to be applied, as many do after a restart, may have fired or cancelled the timer long ago.
        afterApplying.execute(() -> request(micros));
    }

    private void request(long micros) {
        CompletableFuture<?>[] requests = new CompletableFuture<?>[timers.countDue(micros, MOST_AT_ONCE)];
        if (requests.length > 0) loop.count("timer.requested");
        Arrays.setAll(requests, index -> intake.submit(CommandList.FIRE_TIMER, NO_BYTES));
        CompletableFuture.allOf(requests)
                .whenComplete((done, failure) -> loop.post(() -> {
                    requesting = false;
                    if (failure != null) retryAt = loop.now() + PATIENCE_NANOS;
                }));
    }
}
