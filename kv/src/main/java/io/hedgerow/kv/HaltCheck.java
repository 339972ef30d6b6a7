package io.hedgerow.kv;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, for as long as there are watches, whether the replica has halted. Reads learn that from the group, but
 * watches do not go through it: they would fall silent, or report the events of a replica that differs from the others.
 */
final class HaltCheck {
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Scheduler scheduler;
    private final Watches watches;
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile @Nullable Group group;
    private volatile boolean wanted;
    private volatile boolean halted;

    HaltCheck(Scheduler scheduler, Watches watches) {
        this.scheduler = scheduler;
        this.watches = watches;
    }

    void start(Group opened) {
        group = opened;
    }

    /** As of a second ago at most, unless nobody asked then. */
    boolean isHalted() {
        if (!wanted) wanted = true;
        if (!running.get() && group != null && running.compareAndSet(false, true)) scheduler.schedule(0, this::check);
        return halted;
    }

    private void check() {
        Group asked = group;
        if (asked == null || watches.isClosed()) return;
        wanted = false;
        asked.status().whenComplete((status, failure) -> {
            if (status != null) halted = status.state() == GroupStatus.State.HALTED;
            if (halted) watches.wakeAll();
            scheduler.schedule(INTERVAL_NANOS, this::checkAgain);
        });
    }

    private void checkAgain() {
        running.set(false);
        if ((wanted || halted || watches.isAnyWaiting()) && running.compareAndSet(false, true)) check();
    }
}
