package io.hedgerow.internal.storage;

import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Alarm;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.spi.LogStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The loop's side of the shared log. It numbers records as they are added and hands them to the log writer once a turn.
 * Records that nobody waits for ride with the next sync, or are synced when the node goes quiet.
 *
 * <p>Records become durable in the order of their numbers, and {@code durable <= syncRequested <= last}.
 */
public final class Journal {
    private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LAZY_BYTES = 1 << 20;
    private static final int RECORD_OVERHEAD_BYTES = 64;

    private record Waiter(long record, Runnable action) {}

    private final Loop loop;
    private final Turn turn;
    private final LogWriter writer;
    private final long maxUnsyncedBytes;
    private final Alarm quiet;
    private List<LogWriter.Item> gathered = new ArrayList<>();
    private List<Waiter> waiters = new ArrayList<>();
    private long gatheredBytes;
    private long unsyncedBytes;
    private long last;
    private long durable;
    private long syncRequested;
    private long syncWanted;
    private boolean active;
    private boolean diskFull;

    /**
     * Takes over a store that has been recovered.
     *
     * @param next the number of its next record
     * @param onFailure called on the loop if the store fails for good
     */
    public Journal(
            Environment environment,
            LogStore store,
            long next,
            Limits limits,
            Turn turn,
            Meters meters,
            Consumer<Exception> onFailure) {
        this.loop = environment.loop();
        this.turn = turn;
        writer = new LogWriter(environment, store, meters, new LogWriter.Listener() {
            @Override
            public void durable(long record, long bytes) {
                onDurable(record, bytes);
            }

            @Override
            public void diskFull() {
                diskFull = true;
                meters.count("log.disk_full");
            }

            @Override
            public void failed(Exception failure) {
                onFailure.accept(failure);
            }
        });
        maxUnsyncedBytes = limits.memoryBytes() / 2;
        quiet = new Alarm(loop, this::onQuiet);
        last = next - 1;
        durable = last;
        syncRequested = last;
        turn.onEnd(this::flush);
    }

    /** Adds a record and returns its number. */
    long append(long group, long tag, byte[] payload) {
        gathered.add(new LogWriter.Item(group, tag, payload));
        gatheredBytes += payload.length + RECORD_OVERHEAD_BYTES;
        last++;
        if (gatheredBytes >= LAZY_BYTES) demandSync(last);
        if (!active) {
            active = true;
            quiet.set(loop.nanoTime() + QUIET_NANOS);
        }
        return last;
    }

    /** Starts syncing at the end of this turn, unless that record is on its way already. */
    void demandSync(long record) {
        if (record <= syncRequested) return;
        syncWanted = record;
        turn.request();
    }

    public boolean isDurable(long record) {
        return record <= durable;
    }

    /** The number of the last record that is synced. */
    public long durableRecord() {
        return durable;
    }

    /** Whether every record so far is durable. */
    public boolean isSynced() {
        return durable == last;
    }

    /** Runs the action when a record that is not {@linkplain #isDurable durable} yet has become so. */
    void whenDurable(long record, Runnable action) {
        waiters.add(new Waiter(record, action));
        demandSync(record);
    }

    /** Whether the disk has fallen so far behind that groups must stop taking in work. */
    boolean isCongested() {
        return diskFull || unsyncedBytes + gatheredBytes > maxUnsyncedBytes;
    }

    /** What keeps this member from saving anything, or nothing. */
    public String obstacle() {
        return diskFull ? "this member's disk is full; free some space and it carries on" : "";
    }

    /** What to tell a caller who has run out of time. */
    public String whyLate() {
        return "no answer by the deadline; "
                + (diskFull ? obstacle() : "check that a majority of the members is up and reachable");
    }

    /** Runs a reader on the file worker, once all records so far can be read, and takes its result back to the loop. */
    <T> void read(Function<LogStore, T> reader, Consumer<T> then) {
        handOver();
        writer.read(store -> {
            T result = reader.apply(store);
            loop.execute(() -> then.accept(result));
        });
    }

    /** Lets go of the records below a boundary once all records so far are durable, and then calls back. */
    void discardBefore(long boundary, Runnable then) {
        handOver();
        writer.discardBefore(boundary, then);
    }

    public long lastRecord() {
        return last;
    }

    /** As {@link LogStore#nextDiscardPoint} last said. */
    long discardPoint() {
        return writer.discardPoint();
    }

    /** For any thread. */
    public long sizeBytes() {
        return writer.sizeBytes();
    }

    /** The smoothed time that a sync takes, for any thread. */
    public long syncNanos() {
        return writer.syncNanos();
    }

    /** Saves what is left, closes the store, and completes the future on the log writer. */
    public CompletableFuture<Void> close() {
        quiet.cancel();
        handOver();
        return writer.close();
    }

    /** Closes the store and saves nothing more, since the records that are left may be those of half a step. */
    public CompletableFuture<Void> abandon() {
        return writer.release();
    }

    private void flush() {
        if (syncWanted > syncRequested) handOver();
    }

    private void handOver() {
        if (gathered.isEmpty()) return;
        writer.write(gathered, last, gatheredBytes);
        unsyncedBytes += gatheredBytes;
        gathered = new ArrayList<>();
        gatheredBytes = 0;
        syncRequested = last;
    }

    private void onDurable(long record, long bytes) {
        if (record < durable || record > syncRequested)
            throw new InvariantViolation("a sync is out of turn", durable, record, syncRequested);
        durable = record;
        unsyncedBytes -= bytes;
        diskFull = false;
        List<Waiter> before = waiters;
        waiters = new ArrayList<>();
        for (Waiter waiter : before) {
            if (waiter.record <= record) waiter.action.run();
            else waiters.add(waiter);
        }
    }

    private void onQuiet() {
        if (durable == last && !diskFull) {
            active = false;
            writer.idle();
        } else {
            handOver();
            writer.retry();
            quiet.set(loop.nanoTime() + QUIET_NANOS);
        }
    }
}
