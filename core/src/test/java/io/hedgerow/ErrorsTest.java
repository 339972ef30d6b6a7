package io.hedgerow;

import static io.hedgerow.MemberProcesses.NAMES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Group;
import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.platform.LocalDisk;
import io.hedgerow.internal.wal.SegmentedLog;
import io.hedgerow.spi.LogStore;
import io.hedgerow.spi.MetricsSink;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An {@link Error} in the middle of a step stops the node, and a restart recovers. */
class ErrorsTest {
    private static final int PUT_BYTES = 450_000;

    @TempDir
    Path root;

    /** The name of the method whose next call runs out of memory. */
    private final AtomicReference<String> failing = new AtomicReference<>("");

    @Test
    void aMemberWhoseHeapRunsOutDuringALargeCommandStopsAndRecovers() throws IOException {
        try (MemberProcesses members = new MemberProcesses(root)) {
            for (String name : NAMES) members.start(name);
            for (String name : NAMES) assertThat(members.ask(name, "read")).isEqualTo("0");
            long total = 0;
            // Where the heap runs out depends on what is left of it, so leave less and less.
            for (int spare = 1_300_000; spare > 0 && members.ask("c", "stopped").equals("running"); spare -= 300_000) {
                assertThat(members.ask("c", "squeeze " + spare)).isEqualTo("squeezed");
                total += PUT_BYTES;
                assertThat(members.ask("a", "add " + PUT_BYTES)).isEqualTo(Long.toString(total));
                assertThat(members.nextAnswer("c")).isEqualTo("released");
                assertThat(members.ask("c", "read")).containsAnyOf(Long.toString(total), "ran out of memory");
            }
            assertThat(members.ask("c", "stopped")).contains("'c' stopped", "ran out of memory");

            members.start("c");
            assertThat(members.ask("c", "add 1")).isEqualTo(Long.toString(total + 1));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"append", "sync"})
    void aRecordThatWasNotSavedIsNotAcknowledged(String method) throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, "a");
                LocalDisk disk = LocalDisk.open(root.resolve("log"))) {
            cluster.with(
                    node -> node.logStore(flaky(LogStore.class, new SegmentedLog(disk, 1 << 20, Runnable::run, 1))));
            Node node = cluster.start("a");
            Group group = cluster.ledger("a");
            Ledger.write(group, "x");

            failing.set(method);
            assertStops(node, group.submit(bytes("y")), group.submit(bytes("z")));
            cluster.start("a");
            assertThat(Ledger.read(cluster.ledger("a"))).isIn("x", "xy", "xyz");
        }
    }

    @Test
    void aStateMachineThatRunsOutOfMemoryStopsTheNodeAndItsCommandIsAppliedAfterARestart() throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, "a")) {
            cluster.with(node -> node.stateMachine("flaky", () -> flaky(StateMachine.class, new Ledger())));
            Node node = cluster.start("a");
            Group group = node.createGroup("g", "flaky").join();
            failing.set("query");
            assertThatThrownBy(() -> Ledger.read(group)).hasMessageContaining("the query failed");

            failing.set("apply");
            assertStops(node, group.submit(bytes("x")));
            assertThat(Ledger.read(cluster.start("a").group("g").join())).isEqualTo("x");
        }
    }

    /** The end of an epoch is counted after its slot has entered the history, and before its batches are delivered. */
    @Test
    void anErrorBetweenOrderingASlotAndDeliveringItStopsTheNode() throws IOException {
        MetricsSink metrics = new MetricsSink() {
            @Override
            public LongConsumer counter(String name, String... tags) {
                boolean seals = (name + List.of(tags)).contains("epoch.sealed");
                return amount -> {
                    if (seals && !failing.getAndSet("").isEmpty()) throw new OutOfMemoryError("expected by the test");
                };
            }
        };
        try (LocalCluster cluster = new LocalCluster(root, "a")) {
            Node node = cluster.with(builder -> builder.metrics(metrics)).start("a");
            Group group = cluster.ledger("a");
            Ledger.write(group, "x");
            failing.set("accept");
            assertStops(node, group.switchProtocol(Protocol.RAFT));

            cluster.start("a");
            assertThat(Ledger.write(cluster.ledger("a"), "y")).isEqualTo("xy");
        }
    }

    /** The node also lets go of its threads, its port and its directory by itself. */
    private static void assertStops(Node node, CompletableFuture<?>... calls) {
        assertThatThrownBy(() -> node.stopped().get(20, TimeUnit.SECONDS))
                .hasMessageContaining("ran out of memory")
                .hasRootCauseInstanceOf(OutOfMemoryError.class);
        for (CompletableFuture<?> call : calls) {
            assertThatThrownBy(call::join)
                    .hasCauseInstanceOf(HedgerowException.class)
                    .hasMessageContaining("ran out of memory");
        }
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("hedgerow-a-")));
    }

    private <T> T flaky(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, given) -> {
            if (method.getName().equals(failing.get())) {
                failing.set("");
                throw new OutOfMemoryError("expected by the test");
            }
            try {
                return method.invoke(real, given);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }

    private static byte[] bytes(String word) {
        return word.getBytes(StandardCharsets.UTF_8);
    }
}
