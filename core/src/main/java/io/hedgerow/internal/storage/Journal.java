package io.hedgerow.internal.storage;

import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.shared.Alarm;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.spi.LogStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * One shard's way to the {@link SharedLog}. It asks for a sync once a turn, if anybody waits for one. Records that nobody
 * waits for ride with the next sync, or are synced when the shard goes quiet. It belongs to the shard's loop.
 */
public final class Journal {
    private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LAZY_BYTES = 1 << 20;

    private record Waiter(long record, Runnable action) {}

    private final SharedLog log;
    private final SharedLog.Author author;
    private final Loop loop;
    private final Turn turn;
    private final Alarm quiet;
    private List<Waiter> waiters = new ArrayList<>();
    private long lazyBytes;
    private long last;
    private long durable;
    private long syncRequested;
    private long syncWanted;
    private boolean active;

    public Journal(SharedLog log, Loop loop, Turn turn) {
        this.log = log;
        this.loop = loop;
        this.turn = turn;
        quiet = new Alarm(loop, this::onQuiet);
        author = new SharedLog.Author(record -> loop.execute(() -> onDurable(record)));
        log.join(author);
        turn.onEnd(this::flush);
    }

    /** Adds a record and returns its number. */
    long append(long group, long tag, byte[] payload) {
        return added(log.append(author, group, tag, payload), payload.length);
    }

    /** Adds a short record whose content depends on its own number, which other shards make impossible to foresee. */
    long append(long group, long tag, LongFunction<byte[]> payload) {
        return added(log.append(author, group, tag, payload), 0);
    }

    /** Starts syncing at the end of this turn, unless that record is on its way already. */
    void demandSync(long record) {
        if (record <= syncRequested) return;
        syncWanted = record;
        turn.request();
    }

    /** Whether a record that this shard added is synced. */
    public boolean isDurable(long record) {
        return record <= durable;
    }

    /** Runs the action when a record that is not {@linkplain #isDurable durable} yet has become so. */
    void whenDurable(long record, Runnable action) {
        waiters.add(new Waiter(record, action));
        demandSync(record);
    }

    /** The last record that this shard added, or 0. */
    public long lastRecord() {
        return last;
    }

    boolean isCongested() {
        return log.isCongested();
    }

    public String obstacle() {
        return log.obstacle();
    }

    public String whyLate() {
        return log.whyLate();
    }

    public long quickSyncNanos() {
        return log.quickSyncNanos();
    }

    /** Runs a reader on the file worker, once all records so far can be read, and takes its result back to the loop. */
    <T> void read(Function<LogStore, T> reader, Consumer<T> then) {
        log.read(store -> {
            T result = reader.apply(store);
            loop.execute(() -> then.accept(result));
        });
    }

    private long added(long record, int bytes) {
        last = record;
        lazyBytes += bytes + SharedLog.RECORD_OVERHEAD_BYTES;
        if (lazyBytes >= LAZY_BYTES) demandSync(last);
        if (!active) {
            active = true;
            quiet.set(loop.nanoTime() + QUIET_NANOS);
        }
        return record;
    }

    private void flush() {
        if (syncWanted <= syncRequested) return;
        log.handOver();
        lazyBytes = 0;
        syncRequested = last;
    }

    /** The sync may have been another shard's, and begun before some of this one's records were added. */
    private void onDurable(long record) {
        durable = record;
        List<Waiter> before = waiters;
        waiters = new ArrayList<>();
        for (Waiter waiter : before) {
            if (waiter.record <= record) waiter.action.run();
            else waiters.add(waiter);
        }
    }

    private void onQuiet() {
        if (durable >= last) {
            active = false;
            log.idle();
        } else {
            log.retry();
            quiet.set(loop.nanoTime() + QUIET_NANOS);
        }
    }
}
