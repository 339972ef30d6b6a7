package io.hedgerow.internal.storage;

import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.spi.LogStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * The one log that all of a node's groups write to. A record is numbered and queued in one step, under a short lock,
 * because a vote names its bodies by their numbers. Each shard writes through a {@link Journal}.
 *
 * <p>Records become durable in the order of their numbers, and {@code durable <= handedOver <= last}. Thread-safe.
 */
public final class SharedLog {
    static final int RECORD_OVERHEAD_BYTES = 64;

    /** One shard, which hears of each sync until all that it has appended is durable. Guarded by the log's lock. */
    static final class Author {
        private final LongConsumer onDurable;
        private long appended;
        private long told;

        /** {@code onDurable} is called on the log writer. */
        Author(LongConsumer onDurable) {
            this.onDurable = onDurable;
        }
    }

    private final LogWriter writer;
    private final long maxUnsyncedBytes;
    private final List<Author> authors = new CopyOnWriteArrayList<>();
    private List<LogWriter.Item> gathered = new ArrayList<>();
    private long gatheredBytes;
    private long last;
    private long handedOver;
    private long unsyncedBytes;
    private volatile boolean overBudget;
    private volatile long durable;
    private volatile boolean diskFull;

    /**
     * Takes over a store that has been recovered.
     *
     * @param next the number of its next record
     * @param onFailure called on the node's loop if the store fails for good
     */
    public SharedLog(
            Environment environment,
            LogStore store,
            long next,
            Limits limits,
            Meters meters,
            Consumer<Exception> onFailure) {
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
                environment.loop().execute(() -> onFailure.accept(failure));
            }
        });
        maxUnsyncedBytes = limits.memoryBytes() / 2;
        last = next - 1;
        handedOver = last;
        durable = last;
    }

    void join(Author author) {
        authors.add(author);
    }

    /** Adds a record and returns its number. */
    synchronized long append(Author author, long group, long tag, byte[] payload) {
        gathered.add(new LogWriter.Item(group, tag, payload));
        gatheredBytes += payload.length + RECORD_OVERHEAD_BYTES;
        addUnsynced(payload.length + RECORD_OVERHEAD_BYTES);
        author.appended = ++last;
        return last;
    }

    /** Adds a record whose content depends on its own number. Making it must be quick. */
    synchronized long append(Author author, long group, long tag, LongFunction<byte[]> payload) {
        return append(author, group, tag, payload.apply(last + 1));
    }

    /** Has all records so far written and synced. */
    void handOver() {
        if (deliverGathered()) writer.commitSoon();
    }

    private synchronized boolean deliverGathered() {
        if (gathered.isEmpty()) return false;
        // Made first, so that running out of memory cannot leave the same records for another shard to hand over.
        List<LogWriter.Item> fresh = new ArrayList<>();
        writer.deliver(gathered, last, gatheredBytes);
        gathered = fresh;
        gatheredBytes = 0;
        handedOver = last;
        return true;
    }

    /** Tries again what a full disk has held back. */
    void retry() {
        deliverGathered();
        writer.commitSoon();
    }

    /** Lets the store tidy up, unless some shard is still writing. */
    void idle() {
        if (isSynced()) writer.idle();
    }

    /** Runs a reader on the file worker, once all records so far can be read. */
    void read(Consumer<LogStore> reader) {
        handOver();
        writer.read(reader);
    }

    /** Lets go of the records below a boundary once all records so far are durable, and calls back on the node's loop. */
    void discardBefore(long boundary, Runnable then) {
        handOver();
        writer.discardBefore(boundary, then);
    }

    synchronized long lastRecord() {
        return last;
    }

    /** The number of the last record that is synced. */
    public long durableRecord() {
        return durable;
    }

    public synchronized boolean isSynced() {
        return durable == last;
    }

    /** Whether the disk has fallen so far behind that groups must stop taking in work. */
    boolean isCongested() {
        return diskFull || overBudget;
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

    /** As {@link LogStore#nextDiscardPoint} last said. */
    long discardPoint() {
        return writer.discardPoint();
    }

    public long sizeBytes() {
        return writer.sizeBytes();
    }

    /** The smoothed time that a sync takes. */
    public long syncNanos() {
        return writer.syncNanos();
    }

    /** What a sync takes when it has little to write and need not wait for a processor: a minimum that rises slowly. */
    long quickSyncNanos() {
        return writer.quickSyncNanos();
    }

    /** Saves what is left, closes the store, and completes the future on the log writer. */
    public CompletableFuture<Void> close() {
        handOver();
        return writer.close();
    }

    /** Closes the store and saves nothing more, since the records that are left may be those of half a step. */
    public CompletableFuture<Void> abandon() {
        return writer.release();
    }

    private void addUnsynced(long bytes) {
        unsyncedBytes += bytes;
        boolean over = unsyncedBytes > maxUnsyncedBytes;
        if (over != overBudget) overBudget = over;
    }

    private void onDurable(long record, long bytes) {
        synchronized (this) {
            if (record < durable || record > handedOver)
                throw new InvariantViolation("a sync is out of turn", durable, record, handedOver);
            durable = record;
            addUnsynced(-bytes);
        }
        diskFull = false;
        for (Author author : authors) {
            if (isNews(record, author)) author.onDurable.accept(record);
        }
    }

    private synchronized boolean isNews(long record, Author author) {
        if (author.told >= author.appended) return false;
        author.told = record;
        return true;
    }
}
