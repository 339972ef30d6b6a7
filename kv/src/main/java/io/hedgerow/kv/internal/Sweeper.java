package io.hedgerow.kv.internal;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.kv.internal.rows.Sweep;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Drives a {@link Sweep} in the background. It reads with no lock, from frozen rows, and takes the machine's lock only to delete
 * what it found. Its other methods need that lock held.
 */
final class Sweeper {
    /** Leaves the processors and the disk to clients, unless compactions come faster than they are swept. */
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final Object lock;
    private final BiConsumer<Long, Runnable> later;
    private final Supplier<State> current;
    private final Consumer<List<byte[]>> delete;
    private Sweep place = Sweep.NONE;
    private long restarts;
    private boolean due;
    private boolean stopped;
    private @Nullable RuntimeException failure;

    Sweeper(Object lock, BiConsumer<Long, Runnable> later, Supplier<State> current, Consumer<List<byte[]>> delete) {
        this.lock = lock;
        this.later = later;
        this.current = current;
        this.delete = delete;
    }

    Sweep place() {
        return place;
    }

    /** The rows have been replaced, so a step that is under way must delete nothing. */
    void restartAt(Sweep newPlace) {
        place = newPlace;
        restarts++;
    }

    /** Has a step run, if the latest compaction leaves any to do. */
    void wake(long compacted) {
        if (due || stopped || !place.hasWork(compacted)) return;
        due = true;
        later.accept(place.isBehind(compacted) ? 0 : PAUSE_NANOS, this::step);
    }

    /** Damage or a full disk that the sweep met must stop the machine, as if a command had met it. */
    void rethrowFailure() {
        if (failure != null) throw failure;
    }

    void stop() {
        stopped = true;
    }

    private void step() {
        State state;
        Sweep from;
        long restartsBefore;
        synchronized (lock) {
            if (stopped) return;
            state = current.get().retain();
            from = place;
            restartsBefore = restarts;
        }
        try {
            Sweep.Step step = from.step(state.tables(), state.compacted());
            synchronized (lock) {
                due = false;
                if (stopped) return;
                if (restarts == restartsBefore) {
                    place = step.after();
                    delete.accept(step.doomed());
                } else {
                    wake(current.get().compacted());
                }
            }
        } catch (RuntimeException trouble) {
            synchronized (lock) {
                if (stopped) return;
                failure = trouble;
                stopped = true;
            }
            if (trouble instanceof DamagedStateException damage) state.rows().report(damage);
        } finally {
            state.release();
        }
    }
}
