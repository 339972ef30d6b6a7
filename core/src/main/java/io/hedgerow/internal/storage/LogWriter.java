package io.hedgerow.internal.storage;

import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.spi.DiskFullException;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log writer's side of the shared log: group commit. Whatever arrived during one sync goes into the next. A full
 * disk holds the records back until there is room; any other failure is final, since a failed sync may have dropped
 * pages that a second one would report as saved.
 */
final class LogWriter {
    private static final Logger LOG = LoggerFactory.getLogger(LogWriter.class);

    private static final int QUICK_SYNC_INERTIA = 64;

    record Item(long group, long tag, byte[] payload) {}

    /** Told on the log writer. */
    interface Listener {
        void durable(long record, long bytes);

        void diskFull();

        void failed(Exception failure);
    }

    private record Delivery(Iterator<Item> items, long lastRecord, long bytes) {}

    private interface Work {
        void run() throws IOException;
    }

    private final Environment environment;
    private final LogStore store;
    private final Meters meters;
    private final Listener listener;
    private final Queue<Delivery> deliveries = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private @Nullable Item refused;
    private boolean ended;
    private boolean leavingRoom;
    private long sizeWhenRoomChecked;
    private volatile long discardPoint;
    private volatile long sizeBytes;
    private volatile long syncNanos;
    private volatile long quickSyncNanos;

    LogWriter(Environment environment, LogStore store, Meters meters, Listener listener) {
        this.environment = environment;
        this.store = store;
        this.meters = meters;
        this.listener = listener;
        discardPoint = store.nextDiscardPoint();
        sizeBytes = store.sizeBytes();
    }

    /** Queues records, which the next commit takes. Deliveries must come in the order of their records. */
    void deliver(List<Item> items, long lastRecord, long bytes) {
        meters.records.accept(items.size());
        deliveries.add(new Delivery(items.iterator(), lastRecord, bytes));
    }

    void commitSoon() {
        submit(this::commit);
    }

    void read(Consumer<LogStore> reader) {
        submit(() -> {
            commit(); // another shard may have delivered the records, and not yet asked for that
            environment.fileWorker().execute(() -> reader.accept(store));
        });
    }

    void idle() {
        submit(() -> {
            commit();
            if (refused == null) store.idle();
        });
    }

    void discardBefore(long boundary, Runnable then) {
        submit(() -> {
            save();
            if (refused == null) store.discardBefore(boundary);
            publishSize();
            environment.loop().execute(then);
        });
    }

    CompletableFuture<Void> close() {
        submit(this::save);
        idle();
        return release();
    }

    /** Closes the store. It may be repeated. */
    CompletableFuture<Void> release() {
        environment.logWriter().execute((Fuse.Release) () -> {
            ended = true;
            try {
                if (!closed.isDone()) store.close();
            } catch (IOException e) {
                LOG.warn("Could not close the log", e);
            } finally {
                closed.complete(null);
            }
        });
        return closed;
    }

    long discardPoint() {
        return discardPoint;
    }

    long sizeBytes() {
        return sizeBytes;
    }

    long syncNanos() {
        return syncNanos;
    }

    long quickSyncNanos() {
        return quickSyncNanos;
    }

    private void submit(Work work) {
        environment.logWriter().execute(() -> guard(work));
    }

    private void guard(Work work) {
        if (ended) return;
        try {
            work.run();
        } catch (IOException | RuntimeException e) {
            ended = true;
            listener.failed(e);
        }
    }

    private void commit() throws IOException {
        if (!deliveries.isEmpty() && mustLeaveRoom()) listener.diskFull();
        else save();
    }

    /** A log that took the volume's last bytes could never be trimmed, since that begins with snapshots and records. */
    private boolean mustLeaveRoom() throws IOException {
        if (!leavingRoom && sizeBytes == sizeWhenRoomChecked) return false;
        sizeWhenRoomChecked = sizeBytes;
        boolean scarce = discardPoint != 0 && environment.disk().space().isScarce();
        if (scarce && !leavingRoom) {
            LOG.warn(
                    "The disk under {} is all but full. This member saves nothing until its log is trimmed or space is freed.",
                    environment.disk().describe(""));
        }
        leavingRoom = scarce;
        return scarce;
    }

    private void save() throws IOException {
        if (deliveries.isEmpty()) return;
        long start = environment.loop().nanoTime();
        long lastRecord = 0;
        long bytes = 0;
        // Only what has arrived by now, or a steady stream could put the sync off for ever.
        for (int left = deliveries.size(); left > 0 && appendAll(deliveries.element().items); left--) {
            Delivery done = deliveries.remove();
            lastRecord = done.lastRecord;
            bytes += done.bytes;
        }
        if (lastRecord != 0) {
            store.sync();
            listener.durable(lastRecord, bytes);
            long took = environment.loop().nanoTime() - start;
            meters.syncTime.accept(took);
            long smoothed = syncNanos;
            syncNanos = smoothed + (took - smoothed) / 8;
            long quick = quickSyncNanos;
            quickSyncNanos = quick == 0 ? took : Math.min(took, quick + quick / QUICK_SYNC_INERTIA + 1);
            publishSize();
        }
        if (refused != null) listener.diskFull();
    }

    private boolean appendAll(Iterator<Item> items) throws IOException {
        while (refused != null || items.hasNext()) {
            Item item = refused != null ? refused : items.next();
            try {
                store.append(item.group, item.tag, item.payload);
            } catch (DiskFullException e) {
                if (refused == null) LOG.error("{}. This member saves nothing until space is freed.", e.getMessage());
                refused = item;
                return false;
            }
            if (refused != null) LOG.info("The disk has room again; this member carries on.");
            refused = null;
        }
        return true;
    }

    private void publishSize() {
        discardPoint = store.nextDiscardPoint();
        sizeBytes = store.sizeBytes();
    }
}
