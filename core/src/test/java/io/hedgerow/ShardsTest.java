package io.hedgerow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.api.Result;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.spi.MetricsSink;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Groups on several loops, with real threads, files and sockets. */
class ShardsTest {
    private static final int GROUPS = 12;
    private static final int COMMANDS = 300;
    private static final List<String> MEMBERS = List.of("a", "b", "c");

    @TempDir
    Path root;

    private final AtomicLong trims = new AtomicLong();
    private final AtomicBoolean failOnShard = new AtomicBoolean();

    private final MetricsSink metrics = new MetricsSink() {
        @Override
        public LongConsumer counter(String name, String... tags) {
            if (List.of(tags).contains("log.trimmed")) return trims::addAndGet;
            return amount -> {
                if (Thread.currentThread().getName().startsWith("hedgerow-a-shard") && failOnShard.getAndSet(false))
                    throw new OutOfMemoryError("on a shard");
            };
        }
    };

    @Test
    void membersWithDifferentShardsAgreeThroughTrimsAndRestartsWithOtherShards() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a", "b", "c")) {
            cluster.with(node -> node.metrics(metrics).retention(100, Duration.ofHours(1), 1 << 20));
            for (int round = 1; round <= 3; round++) {
                for (int member = 0; member < MEMBERS.size(); member++)
                    start(cluster, MEMBERS.get(member), 1 + (member + round) % 4);
                long trimsBefore = trims.get();
                writeEverywhere(cluster, round);
                await().until(() -> trims.get() > trimsBefore);
                cluster.close();
            }
        }
        assertThat(threadsOf("hedgerow-a-shard")).isEmpty();
    }

    @Test
    void aShardsThreadStartsOnlyWhenAGroupFallsToIt() throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, "a")) {
            Node node = start(cluster, "a", 2);
            Ledger.write(node.createGroup("first", "ledger").join(), "x");
            assertThat(threadsOf("hedgerow-a-shard")).isEmpty();
            Ledger.write(node.createGroup("second", "ledger").join(), "x");
            assertThat(threadsOf("hedgerow-a-shard")).containsExactly("hedgerow-a-shard-1");
        }
    }

    @Test
    void aDeletedGroupRejectsTheVeryNextCall() throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, "a")) {
            Node node = start(cluster, "a", 4);
            for (Group group : groupsOn(node)) {
                node.deleteGroup(group.name()).join();
                assertThat(group.submit(new byte[0])).isCompletedExceptionally();
            }
        }
    }

    @Test
    void anErrorOnOneShardStopsTheWholeNodeAndEndsTheCallsOfAll() throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, "a", "b").with(node -> node.metrics(metrics))) {
            Node node = start(cluster, "a", 4);
            start(cluster, "b", 1);
            List<Group> groups = groupsOn(node);
            groups.forEach(group -> Ledger.write(group, "x"));
            cluster.node("b").close();
            List<CompletableFuture<Result>> stuck =
                    groups.stream().map(group -> group.submit(new byte[0])).toList();
            failOnShard.set(true);
            groups.forEach(group -> group.barrier(Consistency.STALE));

            assertThatThrownBy(() -> node.stopped().get(20, TimeUnit.SECONDS)).hasMessageContaining("on a shard");
            for (CompletableFuture<Result> call : stuck)
                assertThatThrownBy(call::join).hasMessageContaining("ran out of memory");
            await().until(() -> threadsOf("hedgerow-a-").isEmpty());

            start(cluster, "b", 2);
            assertThat(groupsOn(start(cluster, "a", 3)))
                    .extracting(Ledger::read)
                    .containsOnly("x");
        }
    }

    private static Node start(LocalCluster cluster, String name, int shards) throws IOException {
        return cluster.start(
                name,
                cluster.builder(name).founders(cluster.addresses).shards(shards).stateMachine("count", Count::new));
    }

    private static List<Group> groupsOn(Node node) {
        return open(node, "ledger");
    }

    private static List<Group> open(Node node, String kind) {
        return IntStream.range(0, GROUPS)
                .mapToObj(index -> node.createGroup(kind + index, kind).join())
                .toList();
    }

    private static void writeEverywhere(LocalCluster cluster, int round) {
        List<Group> groups = MEMBERS.stream()
                .flatMap(name -> open(cluster.node(name), "count").stream())
                .toList();
        List<CompletableFuture<Result>> calls = new ArrayList<>();
        for (int command = 0; command < COMMANDS; command++) {
            for (Group group : groups) calls.add(group.submit(new byte[300]));
        }
        calls.forEach(CompletableFuture::join);
        assertThat(groups).extracting(Ledger::read).containsOnly(Integer.toString(round * MEMBERS.size() * COMMANDS));
    }

    private static List<String> threadsOf(String prefix) {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith(prefix))
                .toList();
    }

    private static final class Count implements StateMachine {
        private long count;

        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            count++;
            return query(command);
        }

        @Override
        public byte[] query(ByteBuffer query) {
            return Long.toString(count).getBytes(StandardCharsets.UTF_8);
        }

        @Override
        public Snapshot snapshot() {
            byte[] frozen = query(ByteBuffer.allocate(0));
            return out -> out.write(frozen);
        }

        @Override
        public void restore(InputStream in) throws IOException {
            count = Long.parseLong(new String(in.readAllBytes(), StandardCharsets.UTF_8));
        }
    }
}
