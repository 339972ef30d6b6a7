package io.hedgerow.kv;

import io.hedgerow.kv.internal.History;
import io.hedgerow.kv.internal.State;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.StoreException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The watches that are waiting. It wakes only those that new events concern, and does so off the apply thread, once for
 * however many commands were applied meanwhile.
 *
 * <p>No event up to the revision {@code examined} is owed to a waiting watch. That is how an idle watch keeps up with
 * the store, and so outlives compactions, without being touched.
 */
final class Watches {

    final HaltCheck haltCheck;

    final Published published;
    private final Scheduler scheduler;
    private final Map<Watch, Runnable> waiting = new LinkedHashMap<>();
    /** Those that are owed events which a hollow state does not have. */
    private final Map<Watch, Runnable> parked = new LinkedHashMap<>();

    private final Map<Bytes, Set<Watch>> onKeys = new TreeMap<>();
    private final Set<Watch> onRanges = new LinkedHashSet<>();
    private final AtomicInteger unseenStates = new AtomicInteger();

    /** Held for a whole dispatch, which may read the disk. The lock of the watches is taken inside it, and briefly. */
    private final Object dispatching = new Object();

    private volatile long examined;

    /** What {@code examined} will be after the dispatch that is under way, which a newcomer is too late for. */
    private long examining;

    private volatile boolean everOpened;
    private volatile boolean anyWaiting;
    private volatile boolean closed;

    Watches(Scheduler scheduler, Published published) {
        this.scheduler = scheduler;
        this.published = published;
        haltCheck = new HaltCheck(scheduler, this);
    }

    boolean isClosed() {
        return closed;
    }

    boolean isAnyWaiting() {
        return anyWaiting;
    }

    void opened() {
        everOpened = true;
    }

    boolean wasEverOpened() {
        return everOpened;
    }

    /** Called after each new state is published. */
    void changed() {
        if (anyWaiting && unseenStates.getAndIncrement() == 0) scheduler.schedule(0, this::dispatchUnseen);
    }

    private void dispatchUnseen() {
        int seen = unseenStates.get();
        if (History.isRecent(published.peek(), examined + 1)) dispatchSeen(seen);
        else scheduler.offload(() -> dispatchSeen(seen));
    }

    private void dispatchSeen(int seen) {
        try {
            dispatch();
        } finally {
            if (unseenStates.addAndGet(-seen) > 0) scheduler.schedule(0, this::dispatchUnseen);
        }
    }

    /** Called after a whole state has taken the place of a hollow one. */
    synchronized void unpark() {
        for (Runnable task : parked.values()) scheduler.schedule(0, task);
        parked.clear();
    }

    synchronized void wakeAll() {
        for (Runnable task : wake(List.copyOf(waiting.keySet()))) scheduler.schedule(0, task);
        unpark();
    }

    void await(Watch watch, Runnable task) {
        // The answer is for the next poll. Asking keeps the check going.
        haltCheck.isHalted();
        synchronized (this) {
            if (!closed) {
                enlist(watch, task);
                return;
            }
        }
        task.run();
    }

    private void enlist(Watch watch, Runnable task) {
        // Raised before the state is read: a state published later then finds the flag, and dispatches.
        anyWaiting = true;
        if (waiting.isEmpty()) {
            examining = published.peek().revision();
            examined = examining;
        }
        if (watch.nextRevision() <= examining || watch.isClosed()) {
            anyWaiting = !waiting.isEmpty();
            if (published.peek().isHollow() && !watch.isClosed()) parked.put(watch, task);
            else scheduler.schedule(0, task);
            return;
        }
        waiting.put(watch, task);
        if (watch.range().isSingleKey()) {
            onKeys.computeIfAbsent(watch.range().start(), key -> new LinkedHashSet<>())
                    .add(watch);
        } else {
            onRanges.add(watch);
        }
    }

    /** Returns the task that was waiting, if any. */
    synchronized @Nullable Runnable stopWaiting(Watch watch) {
        Runnable task = waiting.remove(watch);
        if (task == null) return parked.remove(watch);
        anyWaiting = !waiting.isEmpty();
        if (!onRanges.remove(watch)) {
            onKeys.computeIfPresent(
                    watch.range().start(), (key, all) -> all.remove(watch) && all.isEmpty() ? null : all);
        }
        watch.skipTo(examined + 1);
        return task;
    }

    /** Wakes the watches that the events since the last dispatch concern. */
    void dispatch() {
        synchronized (dispatching) {
            State now;
            long from;
            synchronized (this) {
                if (waiting.isEmpty()) return;
                now = published.retain();
                from = examined + 1;
                examining = now.revision();
            }
            try {
                if (!examine(now, from)) wakeAll();
            } finally {
                now.release();
            }
            synchronized (this) {
                examined = examining;
            }
        }
    }

    /** False if the events cannot all be read. */
    private boolean examine(State now, long from) {
        if (now.firstRevision() > from) return false;
        if (from > now.revision()) return true;
        try {
            return now.loaded().rows().serve(() -> {
                new History(now, from, now.revision()).forEachPart(this::wakeConcerned);
                return true;
            });
        } catch (StoreException unreadable) {
            return false;
        }
    }

    private synchronized void wakeConcerned(NavigableSet<Bytes> changed) {
        Set<Watch> concerned = new LinkedHashSet<>();
        for (Bytes key : changed) concerned.addAll(onKeys.getOrDefault(key, Set.of()));
        for (Watch watch : onRanges) {
            Bytes nearest = changed.ceiling(watch.range().start());
            if (nearest != null && watch.range().contains(nearest)) concerned.add(watch);
        }
        // Never run here: this may be the apply thread.
        for (Runnable task : wake(List.copyOf(concerned))) scheduler.schedule(0, task);
    }

    private List<Runnable> wake(List<Watch> watches) {
        return watches.stream()
                .map(watch -> Objects.requireNonNull(stopWaiting(watch)))
                .toList();
    }

    void close() {
        List<Runnable> woken;
        synchronized (this) {
            closed = true;
            woken = new ArrayList<>(wake(List.copyOf(waiting.keySet())));
            woken.addAll(parked.values());
            parked.clear();
        }
        woken.forEach(Runnable::run);
    }
}
