package io.hedgerow.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.net.NettyLoop;
import io.hedgerow.internal.platform.ThreadedEnvironment;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.internal.wal.SegmentedLog;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.spi.LogStore;
import io.hedgerow.spi.MetricsSink;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several shards on real threads write to one real log. */
class SharedLogTest {
    private static final int SHARDS = 4;
    private static final int ROUNDS = 400;
    private static final int RECORDS_PER_ROUND = 10;

    @TempDir
    Path directory;

    private final Map<Long, Long> groupByRecord = new ConcurrentHashMap<>();
    private final AtomicLong synced = new AtomicLong();
    private final AtomicLong releasedEarly = new AtomicLong();

    @Test
    void eachRecordLiesAtTheNumberThatItWasGivenAndNoShardIsReleasedBeforeItsSync() throws Exception {
        try (ThreadedEnvironment node = ThreadedEnvironment.open("log", directory, new NettyLoop("log"), SHARDS)) {
            LogStore store = new SegmentedLog(node.disk(), 1 << 20, node.fileWorker(), 1);
            long next = store.recover(new GroupRecovery());
            CompletableFuture<Exception> failure = new CompletableFuture<>();
            SharedLog log = new SharedLog(
                    node, notingSyncs(store), next, Limits.DEFAULT, new Meters(MetricsSink.NONE), failure::complete);
            List<CompletableFuture<Void>> shards = new ArrayList<>();
            for (int index = 1; index <= SHARDS; index++) {
                Loop loop = node.startShard(index).loop();
                Journal journal = new Journal(log, loop, new Turn(loop));
                CompletableFuture<Void> done = new CompletableFuture<>();
                long group = index;
                loop.execute(() -> write(journal, group, ROUNDS, done));
                shards.add(done);
            }
            for (CompletableFuture<Void> shard : shards) shard.get(60, TimeUnit.SECONDS);

            assertThat(failure).isNotDone();
            assertThat(releasedEarly).hasValue(0);
            assertThat(groupByRecord).hasSize(SHARDS * ROUNDS * RECORDS_PER_ROUND);
            for (Map.Entry<Long, Long> record : groupByRecord.entrySet())
                assertThat(store.read(record.getKey())).isEqualTo(payload(record.getValue(), record.getKey()));
            log.close().join();
        }
    }

    private void write(Journal journal, long group, int roundsLeft, CompletableFuture<Void> done) {
        for (int count = 0; count < RECORDS_PER_ROUND; count++)
            groupByRecord.put(journal.append(group, 0, number -> payload(group, number)), group);
        long last = journal.lastRecord();
        journal.whenDurable(last, () -> {
            if (synced.get() < last) releasedEarly.incrementAndGet();
            if (roundsLeft == 1) done.complete(null);
            else write(journal, group, roundsLeft - 1, done);
        });
    }

    private static byte[] payload(long group, long number) {
        return new Encoder().varint(group).varint(number).toByteArray();
    }

    private LogStore notingSyncs(LogStore store) {
        AtomicLong appended = new AtomicLong();
        return (LogStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {LogStore.class}, (proxy, method, arguments) -> {
                    Object result = method.invoke(store, arguments);
                    if (method.getName().equals("append")) appended.incrementAndGet();
                    if (method.getName().equals("sync")) synced.set(appended.get());
                    return result;
                });
    }
}
