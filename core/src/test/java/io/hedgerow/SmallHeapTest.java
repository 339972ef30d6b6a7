package io.hedgerow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Group;
import io.hedgerow.api.Member;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sender and the receiver share one heap, which is smaller than what passes between them. */
class SmallHeapTest {
    private static final int PIECE_BYTES = 256 << 10;
    private static final long STATE_BYTES = 48 << 20;

    @Test
    void aBacklogAndASnapshotLargerThanTheHeapAreCopied(@TempDir Path root) throws Exception {
        assertThat(OwnJvm.run(Program.class, root, "-Xmx40m"))
                .contains("b holds " + STATE_BYTES + ", restored false", "c holds " + STATE_BYTES + ", restored true");
    }

    /** Its snapshot is as large as all its commands together. */
    private static final class Bulk implements StateMachine {
        private long bytes;
        private boolean restored;

        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            bytes += command.remaining();
            return new byte[0];
        }

        @Override
        public byte[] query(ByteBuffer query) {
            return (bytes + ", restored " + restored).getBytes(StandardCharsets.UTF_8);
        }

        @Override
        public Snapshot snapshot() {
            long frozen = bytes;
            return out -> {
                for (long left = frozen; left > 0; left -= PIECE_BYTES) out.write(new byte[PIECE_BYTES]);
            };
        }

        @Override
        public void restore(InputStream in) throws IOException {
            bytes = in.transferTo(OutputStream.nullOutputStream());
            restored = true;
        }
    }

    static final class Program {
        public static void main(String[] arguments) throws IOException {
            try (LocalCluster cluster = new LocalCluster(Path.of(arguments[0]), "a")) {
                Group group = cluster.with(Program::small)
                        .start("a")
                        .createGroup("g", "bulk")
                        .join();
                for (long sent = 0; sent < STATE_BYTES; sent += PIECE_BYTES)
                    group.submit(new byte[PIECE_BYTES]).join();
                join(cluster, "b");

                cluster.close();
                cluster.with(node -> small(node).retention(0, Duration.ZERO, 0));
                Group trimmed = cluster.start("a").group("g").join();
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> trimmed.status().join().firstKeptPosition() > 1);
                join(cluster, "c");
            }
        }

        private static NodeBuilder small(NodeBuilder node) {
            return node.stateMachine("bulk", Bulk::new)
                    .maxCommandBytes(PIECE_BYTES)
                    .memoryBudget(4 << 20)
                    .callTimeout(Duration.ofMinutes(1));
        }

        private static void join(LocalCluster cluster, String name) throws IOException {
            String address = LocalCluster.freeAddress();
            cluster.node("a").cluster().add(name, address, Member.Role.LEARNER).join();
            cluster.start(name, cluster.builder(name).join(cluster.addresses).listen(address));
            System.out.println(
                    name + " holds " + Ledger.read(cluster.node(name).group("g").join()));
        }
    }
}
