package io.hedgerow.cli;

import static io.hedgerow.cli.process.ServeCluster.MEMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.Client;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.cli.process.Volume;
import io.hedgerow.cli.process.WrittenKeys;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real members whose store is damaged, or whose disk is really full. */
@Tag("thorough")
class BadDiskIT {
    private static final int KEYS = 60;
    private static final int MOST_WRITES_ON_A_FULL_DISK = 10_000;

    private final WrittenKeys keys = new WrittenKeys(16 << 10);
    private long nextId;
    private ServeCluster cluster;

    @TempDir
    Path dir;

    @Test
    void aDamagedFileIsRepairedAndNeverReadAsAMissingKey() throws IOException {
        try (ServeCluster started = new ServeCluster(dir, Protocol.QUEPAXA)) {
            cluster = started;
            cluster.start(MEMBERS);
            write("a", KEYS);
            for (String member : MEMBERS) checkpoint(member);

            flipABit(largestInCheckpoint("b", ".sst"));
            assertMendsItself("b", "is being repaired");

            cluster.kill(List.of("b"));
            flipABit(largestInCheckpoint("b", "MANIFEST"));
            cluster.launch("b");
            assertMendsItself("b", "damaged");

            cluster.kill(List.of("b"));
            Files.delete(largestInCheckpoint("b", ".sst"));
            cluster.launch("b");
            assertMendsItself("b", "is missing");

            // With one of the others gone, a write needs the repaired member's vote.
            cluster.kill(List.of("a"));
            write("b", 1);
            keys.assertHeldBy(cluster.client("b"));
        }
    }

    private void assertMendsItself(String member, String logged) {
        Client client = cluster.client(member);
        for (long id = 0; id < nextId; id++) {
            long key = id;
            eventually(() -> keys.assertReads(client, key));
        }
        eventually(() -> keys.assertHeldBy(client));
        assertThat(cluster.process(member).errors()).contains(logged);
        eventually(() -> checkpoint(member));
    }

    @Test
    void aFullDiskRefusesWritesLosesNothingAndRecovers() throws IOException {
        try (Volume volume = new Volume(dir, "size=768m");
                ServeCluster started = new ServeCluster(dir, Protocol.QUEPAXA)) {
            cluster = started;
            for (String member : MEMBERS) volume.hold(cluster.dataDir(member));
            cluster.start(MEMBERS);
            write("a", KEYS);
            for (String member : MEMBERS) checkpoint(member);
            write("a", KEYS);

            volume.fill();
            // On one member RocksDB meets the full disk first, and on the others the log does.
            assertThatThrownBy(() -> checkpoint("b")).isInstanceOf(IOException.class);
            assertThatThrownBy(() -> write("a", MOST_WRITES_ON_A_FULL_DISK)).isInstanceOf(IOException.class);
            for (String member : MEMBERS) {
                await().atMost(ServeCluster.PATIENCE)
                        .untilAsserted(() -> assertThatThrownBy(() -> write(member, 1))
                                .hasMessageFindingMatch("disk is full|space exceeded"));
            }

            volume.free();
            for (String member : MEMBERS) eventually(() -> write(member, 1));
            for (String member : MEMBERS) keys.assertHeldBy(cluster.client(member));
            for (String member : MEMBERS) eventually(() -> checkpoint(member));
            cluster.kill(MEMBERS);
            cluster.start(MEMBERS);
            for (String member : MEMBERS) keys.assertHeldBy(cluster.client(member));
        }
    }

    private void write(String member, int count) throws IOException {
        for (int written = 0; written < count; written++) keys.write(cluster.client(member), nextId++);
    }

    /** The read first brings the member up to date. */
    private void checkpoint(String member) throws IOException {
        cluster.client(member).get("?");
        cluster.client(member).call("/v3/maintenance/defragment", Map.of());
    }

    /** Repeats a step while its calls fail. A wrong answer fails the test at once. */
    private void eventually(Step step) {
        long deadline = System.nanoTime() + ServeCluster.PATIENCE.toNanos();
        while (true) {
            try {
                step.run();
                return;
            } catch (IOException refused) {
                if (System.nanoTime() - deadline > 0) throw new AssertionError(cluster.toString(), refused);
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
            }
        }
    }

    private interface Step {
        void run() throws IOException;
    }

    private Path largestInCheckpoint(String member, String namePart) throws IOException {
        try (Stream<Path> files = Files.walk(cluster.dataDir(member))) {
            return files.filter(
                            file -> file.getParent().getFileName().toString().contains("-files-"))
                    .filter(file -> file.getFileName().toString().contains(namePart))
                    .max(Comparator.comparingLong(file -> file.toFile().length()))
                    .orElseThrow();
        }
    }

    private static void flipABit(Path path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            long middle = file.length() / 2;
            file.seek(middle);
            int damaged = file.read() ^ 1;
            file.seek(middle);
            file.write(damaged);
        }
    }
}
