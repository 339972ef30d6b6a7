package io.hedgerow.internal.platform;

import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.env.ShardEnvironment;
import io.hedgerow.internal.net.NettyLoop;
import io.hedgerow.internal.settings.Sharding;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's real surroundings. Its threads, named {@code hedgerow-NODE-JOB}, are bounded by its number of shards. */
public final class ThreadedEnvironment implements Environment {
    private static final Logger LOG = LoggerFactory.getLogger(ThreadedEnvironment.class);
    private static final int MIN_APPLIERS =
            Math.max(2, Math.min(4, Runtime.getRuntime().availableProcessors()));
    private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final String prefix;
    private final NettyLoop loop;
    private final LocalDisk disk;
    private final RandomGenerator random = new BufferedSecureRandom();
    private final Worker logWriter;
    private final Worker fileWorker;
    private final Worker snapshotWriter;
    private final List<Worker> appliers;
    /** By index. Each starts with its first group. Guarded by itself, as is {@link #closed}. */
    private final Map<Integer, Worker> diskAppliers = new TreeMap<>();

    private boolean closed;
    private final CallbackThreads callbacks;
    private final List<CallbackThreads> shardsCallbacks = new CopyOnWriteArrayList<>();

    private ThreadedEnvironment(String prefix, LocalDisk disk, NettyLoop loop, int shards, OpenedParts opened) {
        this.prefix = prefix;
        this.loop = loop;
        this.disk = disk;
        logWriter = start(prefix + "log", opened);
        fileWorker = start(prefix + "files", opened);
        snapshotWriter = start(prefix + "snapshots", opened);
        appliers = IntStream.range(0, Math.max(MIN_APPLIERS, shards))
                .mapToObj(index -> start(prefix + "apply-" + index, opened))
                .toList();
        callbacks = new CallbackThreads(prefix + "callbacks", loop.fuse());
    }

    /** Locks the directory and starts the threads. It takes over the loop, and closes it even if this fails. */
    public static ThreadedEnvironment open(String nodeName, Path dataDir, NettyLoop loop, int shards)
            throws IOException {
        try (OpenedParts opened = new OpenedParts()) {
            opened.add(loop);
            LocalDisk disk = opened.add(LocalDisk.open(dataDir));
            return opened.keep(new ThreadedEnvironment("hedgerow-" + nodeName + "-", disk, loop, shards, opened));
        }
    }

    /** The system may refuse any one thread, and those before it must then end. */
    private Worker start(String name, OpenedParts opened) {
        Worker worker = new Worker(name, loop.fuse());
        opened.add(() -> {
            worker.stop();
            worker.awaitEnd(System.nanoTime() + CLOSE_NANOS);
        });
        return worker;
    }

    @Override
    public Loop loop() {
        return loop;
    }

    @Override
    public Executor logWriter() {
        return logWriter;
    }

    @Override
    public Executor fileWorker() {
        return fileWorker;
    }

    @Override
    public Executor snapshotWriter() {
        return snapshotWriter;
    }

    @Override
    public Executor applier(long group) {
        return appliers.get(Sharding.spread(group, appliers.size()));
    }

    @Override
    public Executor diskApplier(long group) {
        synchronized (diskAppliers) {
            if (closed) return applier(group); // which drops its tasks
            return diskAppliers.computeIfAbsent(
                    Sharding.spread(group, appliers.size()),
                    index -> new Worker(prefix + "disk-" + index, loop.fuse()));
        }
    }

    @Override
    public Callbacks callbacks() {
        return callbacks;
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public long timeOfDayMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    @Override
    public Disk disk() {
        return disk;
    }

    @Override
    public Environment startShard(int index) {
        CallbackThreads itsCallbacks = new CallbackThreads(prefix + "callbacks-" + index, loop.fuse());
        shardsCallbacks.add(itsCallbacks);
        return new ShardEnvironment(this, loop.newSibling("shard-" + index), new BufferedSecureRandom(), itsCallbacks);
    }

    @Override
    public void close() {
        List<Worker> workers = new ArrayList<>(appliers);
        synchronized (diskAppliers) {
            closed = true;
            workers.addAll(diskAppliers.values());
        }
        Collections.addAll(workers, logWriter, fileWorker, snapshotWriter);
        workers.forEach(Worker::stop);
        loop.close();
        long deadline = System.nanoTime() + CLOSE_NANOS;
        for (Worker worker : workers) worker.awaitEnd(deadline);
        try {
            disk.close();
        } catch (IOException e) {
            LOG.warn("Cannot release {}", disk.describe(""), e);
        }
        shardsCallbacks.forEach(CallbackThreads::close);
        callbacks.close();
    }
}
