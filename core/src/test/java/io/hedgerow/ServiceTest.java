package io.hedgerow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Client;
import io.hedgerow.api.Group;
import io.hedgerow.api.Health;
import io.hedgerow.api.Node;
import io.hedgerow.api.Published;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.api.Subscription;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Timers, events and waiting, on real threads, clocks and sockets. */
@Timeout(60)
class ServiceTest {
    private static final byte SET = 0;
    private static final byte RING = 1;
    private static final byte FLOOD = 2;
    private static final byte WAIT = 3;

    @TempDir
    Path root;

    private volatile Group waitedFor;

    @Test
    void aTimerSetThroughOneMemberWakesARemoteSubscriberOfAnother() throws Exception {
        String port = LocalCluster.freeAddress();
        try (LocalCluster cluster = newCluster()) {
            Node a = cluster.start("a");
            cluster.start("b");
            cluster.with(builder -> builder.group("bell", Bell::new).clientPort(port))
                    .start("c");
            Group bell = a.group("bell").join();
            try (Client client = Hedgerow.client(port).start()) {
                CompletableFuture<Published<byte[]>> rung = new CompletableFuture<>();
                client.group("bell").join().subscribe(1, rung::complete);
                Instant before = Instant.now();
                bell.submitOnce("once", new byte[] {SET}).join();
                Instant at = Instant.parse(new String(rung.join().event(), StandardCharsets.UTF_8));
                assertThat(at).isBetween(before.minusSeconds(10), Instant.now());
                assertThat(a.health().join()).isEqualTo(Health.GOOD);
            }
        }
    }

    @Test
    void aListenerThatBlocksHoldsUpNobodyAndLearnsWhatItMissed() throws Exception {
        try (LocalCluster cluster = newCluster().startAll()) {
            Group bell = cluster.node("a").group("bell").join();
            CompletableFuture<Void> release = new CompletableFuture<>();
            List<Long> positions = new CopyOnWriteArrayList<>();
            Subscription slow = bell.subscribe(1, event -> {
                positions.add(event.position());
                release.join();
            });
            bell.submit(new byte[] {FLOOD}).join();
            await().until(() -> !positions.isEmpty());
            for (int i = 0; i < 50; i++) bell.submit(new byte[] {FLOOD}).join();
            release.complete(null);
            assertThatThrownBy(slow.ended()::join).hasMessageContaining("no longer kept");
            assertThat(positions).containsExactly(1L);
        }
    }

    @Test
    void waitingForAFutureInApplyNamesTheMistakeAndNotTheMajority() throws Exception {
        try (LocalCluster cluster = newCluster().startAll()) {
            waitedFor = cluster.node("a").group("bell").join();
            assertThatThrownBy(waitedFor.submit(new byte[] {WAIT})::join)
                    .hasMessageContaining("must not wait for one of Hedgerow's futures");
        }
    }

    private LocalCluster newCluster() throws IOException {
        return new LocalCluster(root, "a", "b", "c")
                .with(builder -> builder.group("bell", Bell::new).eventRetention(1 << 20));
    }

    private final class Bell implements StateMachine {
        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            switch (command.get()) {
                case SET -> context.schedule("bell", context.time().plusMillis(50), new byte[] {RING});
                case RING -> context.publish(context.time().toString().getBytes(StandardCharsets.UTF_8));
                case FLOOD -> context.publish(new byte[100_000]);
                default -> waitedFor.query(new byte[0]).join();
            }
            return new byte[0];
        }

        @Override
        public byte[] query(ByteBuffer query) {
            return new byte[0];
        }

        @Override
        public Snapshot snapshot() {
            return out -> {};
        }

        @Override
        public void restore(InputStream in) {}
    }
}
