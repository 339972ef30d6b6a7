package io.hedgerow.kv;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupStatus;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, for as long as there are watches, whether the replica has halted or is not on this member. Reads learn that
 * from the group, but watches do not go through it: they would fall silent, or report the events of a replica that differs
 * from the others.
 */
final class HaltCheck {
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Scheduler scheduler;
    private final Watches watches;
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile @Nullable Access access;
    private volatile boolean wanted;
    private volatile boolean halted;
    private volatile boolean elsewhere;
    private volatile boolean staysHere;

    HaltCheck(Scheduler scheduler, Watches watches) {
        this.scheduler = scheduler;
        this.watches = watches;
    }

    void start(Access opened) {
        access = opened;
    }

    /** As of a second ago at most, unless nobody asked then. */
    boolean isHalted() {
        if (!wanted) wanted = true;
        if (!running.get() && access != null && running.compareAndSet(false, true)) scheduler.schedule(0, this::check);
        return halted || elsewhere;
    }

    private void check() {
        Access asked = access;
        if (asked == null || watches.isClosed()) return;
        wanted = false;
        asked.group().status().whenComplete((status, failure) -> {
            if (status != null) halted = status.state() == GroupStatus.State.HALTED;
            if (status != null && !staysHere) locate(asked, status.replicas() > 0);
            if (halted) watches.wakeAll();
            scheduler.schedule(INTERVAL_NANOS, this::checkAgain);
        });
    }

    /** A placed group's replica may leave at any time, while any other group's stays where it is found. */
    private void locate(Access asked, boolean placed) {
        asked.awaitLocalCopy(Consistency.STALE).whenComplete((found, failure) -> {
            staysHere = failure == null && !placed;
            elsewhere = failure != null && failure.getCause() instanceof NoLocalCopyException;
            if (elsewhere) watches.wakeAll();
        });
    }

    private void checkAgain() {
        running.set(false);
        if ((wanted || halted || elsewhere || watches.isAnyWaiting()) && running.compareAndSet(false, true)) check();
    }
}
