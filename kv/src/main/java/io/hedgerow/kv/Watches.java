package io.hedgerow.kv;

import io.hedgerow.kv.internal.History;
import io.hedgerow.kv.internal.State;
import io.hedgerow.kv.model.Bytes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The watches that are waiting. It wakes only those that new events concern, and does so off the apply thread, once for
 * however many commands were applied meanwhile.
 *
 * <p>No event up to the revision {@code examined} is owed to a waiting watch. That is how an idle watch keeps up with
 * the store, and so outlives compactions, without being touched.
 */
final class Watches {
    private static final int KEYS_SORTED_AT_ONCE = 4096;

    final HaltCheck haltCheck;

    private final Scheduler scheduler;
    private final Supplier<State> state;
    private final Map<Watch, Runnable> waiting = new LinkedHashMap<>();
    /** Those that are owed events which a hollow state does not have. */
    private final Map<Watch, Runnable> parked = new LinkedHashMap<>();

    private final Map<Bytes, Set<Watch>> onKeys = new TreeMap<>();
    private final Set<Watch> onRanges = new LinkedHashSet<>();
    private final AtomicBoolean dispatchDue = new AtomicBoolean();
    private long examined;
    private volatile boolean anyWaiting;
    private volatile boolean closed;

    Watches(Scheduler scheduler, Supplier<State> state) {
        this.scheduler = scheduler;
        this.state = state;
        haltCheck = new HaltCheck(scheduler, this);
    }

    State state() {
        return state.get();
    }

    boolean isClosed() {
        return closed;
    }

    boolean isAnyWaiting() {
        return anyWaiting;
    }

    /** Called after each new state is published. */
    void changed() {
        if (!anyWaiting || !dispatchDue.compareAndSet(false, true)) return;
        scheduler.schedule(0, () -> {
            dispatchDue.set(false);
            dispatch();
        });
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
        if (waiting.isEmpty()) examined = state().revision();
        if (watch.nextRevision() <= examined || watch.isClosed()) {
            anyWaiting = !waiting.isEmpty();
            if (state().isHollow() && !watch.isClosed()) parked.put(watch, task);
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

    synchronized void dispatch() {
        if (waiting.isEmpty()) return;
        State now = state();
        boolean eventsLost = now.history().firstRevision() > examined + 1;
        List<Runnable> woken = wake(eventsLost ? List.copyOf(waiting.keySet()) : concerned(now.history()));
        examined = now.revision();
        // Never run here: this may be the apply thread.
        for (Runnable task : woken) scheduler.schedule(0, task);
    }

    /** A part at a time, since one command can change every key. */
    private List<Watch> concerned(History history) {
        Set<Watch> concerned = new LinkedHashSet<>();
        TreeSet<Bytes> changed = new TreeSet<>();
        for (int index = history.indexOf(examined + 1); index < history.size(); index++) {
            changed.add(history.keyAt(index));
            if (changed.size() < KEYS_SORTED_AT_ONCE && index + 1 < history.size()) continue;
            for (Bytes key : changed) concerned.addAll(onKeys.getOrDefault(key, Set.of()));
            for (Watch watch : onRanges) {
                Bytes nearest = changed.ceiling(watch.range().start());
                if (nearest != null && watch.range().contains(nearest)) concerned.add(watch);
            }
            changed.clear();
        }
        return List.copyOf(concerned);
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
