package io.hedgerow.server.etcd;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.server.memory.WriteWindow;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * What this member lets through to the log, going by the cluster's format level and by its own disk and heap. It asks about
 * those only while there are calls, so an idle member pays nothing. Thread-safe.
 */
public final class Admission {
    /** From this level on there is no member of release 1.0.0, which has the store, and each write's whole reply, on its heap. */
    private static final int LEVEL_ON_DISK = 2;

    private static final long ASK_AFTER_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long TRUST_FOR_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Cluster cluster;
    private final Group group;
    private final BooleanSupplier roomForLeases;
    private final WriteWindow window = new WriteWindow(System::nanoTime, () -> Errors.TOO_MANY_REQUESTS);
    private CompletableFuture<?> asking = CompletableFuture.completedFuture(null);
    private volatile long answeredAt = System.nanoTime() - TRUST_FOR_NANOS;
    private volatile boolean allOnDisk;
    private volatile boolean diskFull;

    public Admission(Cluster cluster, Group group, BooleanSupplier roomForLeases) {
        this.cluster = cluster;
        this.group = group;
        this.roomForLeases = roomForLeases;
    }

    /** Completes once it has asked again. It never fails: without an answer, the last one stands. */
    public synchronized CompletableFuture<?> refresh() {
        if (!asking.isDone()) return asking;
        CompletableFuture<?> disk =
                group.status().thenAccept(status -> diskFull = status.state() == GroupStatus.State.DISK_FULL);
        CompletableFuture<?> level = allOnDisk ? disk : cluster.formatLevel().thenAccept(this::learn);
        asking = CompletableFuture.allOf(disk, level).handle((done, failure) -> answeredAt = System.nanoTime());
        return asking;
    }

    void learn(FormatLevel level) {
        if (level.current() >= LEVEL_ON_DISK) allOnDisk = true;
    }

    /** Whether every member is known to keep the store on disk. */
    public boolean areAllOnDisk() {
        if (!allOnDisk && System.nanoTime() - answeredAt > ASK_AFTER_NANOS) refresh();
        return allOnDisk;
    }

    /** Makes a write, unless the disk is full: it would then wait until it timed out, and leave its caller in doubt. */
    <T> CompletableFuture<T> write(Supplier<CompletableFuture<T>> write) {
        long age = System.nanoTime() - answeredAt;
        if (diskFull || age >= TRUST_FOR_NANOS)
            return refresh()
                    .thenCompose(asked -> diskFull ? CompletableFuture.failedFuture(Errors.NO_SPACE) : write.get());
        if (age > ASK_AFTER_NANOS) refresh();
        return write.get();
    }

    /** Makes a write that may be one of very many, in its turn. */
    <T> CompletableFuture<T> inTurn(long bytes, Supplier<CompletableFuture<T>> write) {
        return window.pass(bytes, write);
    }

    /** Makes a write of users or roles. A member of release 1.0.0 would skip it, and let everyone in. */
    <T> CompletableFuture<T> writeAccounts(Supplier<CompletableFuture<T>> write) {
        if (allOnDisk) return write(write);
        return cluster.formatLevel().thenCompose(level -> {
            learn(level);
            if (!allOnDisk) throw Errors.AUTH_NEEDS_RAISE;
            return write(write);
        });
    }

    void requireRoomForLeases() {
        if (!roomForLeases.getAsBoolean()) throw Errors.TOO_MANY_LEASES;
    }
}
