package io.hedgerow.internal.env;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/** The world as a further shard sees it: the node's, with a loop, randomness and callbacks of its own. */
public record ShardEnvironment(Environment node, Loop loop, RandomGenerator random, Callbacks callbacks)
        implements Environment {
    @Override
    public Executor logWriter() {
        return node.logWriter();
    }

    @Override
    public Executor fileWorker() {
        return node.fileWorker();
    }

    @Override
    public Executor snapshotWriter() {
        return node.snapshotWriter();
    }

    @Override
    public Executor applier(long group) {
        return node.applier(group);
    }

    @Override
    public long timeOfDayMicros() {
        return node.timeOfDayMicros();
    }

    @Override
    public Executor diskApplier(long group) {
        return node.diskApplier(group);
    }

    @Override
    public Disk disk() {
        return node.disk();
    }

    @Override
    public Environment startShard(int index) {
        return node.startShard(index);
    }

    @Override
    public <T> T await(CompletableFuture<T> future) {
        return node.await(future);
    }

    @Override
    public void close() {
        node.close();
    }
}
