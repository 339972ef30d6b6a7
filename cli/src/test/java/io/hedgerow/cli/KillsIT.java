package io.hedgerow.cli;

import static io.hedgerow.cli.process.ServeCluster.MEMBERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.Client;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.cli.process.Workers;
import io.hedgerow.cli.process.WrittenKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills real members {@code kills} times while they write, compact and take one checkpoint after another. */
@Tag("thorough")
class KillsIT {
    private static final int KILLS = Integer.getInteger("kills", 4);
    private static final long SEED = Long.getLong("kills.seed", 1);
    private static final int LONGEST_LULL_MILLIS = 300;
    private static final int LONGEST_START_MILLIS = 1_500;
    private static final Duration CALL_TIME = Duration.ofSeconds(3);

    private final Random random = new Random(SEED);
    private final WrittenKeys keys = new WrittenKeys(1024);
    private final AtomicLong checkpoints = new AtomicLong();
    private ServeCluster cluster;

    @Test
    void noAcknowledgedWriteIsLostOrRepeated(@TempDir Path dir) throws Exception {
        try (ServeCluster started = new ServeCluster(dir, Protocol.QUEPAXA)) {
            cluster = started;
            cluster.start(MEMBERS);
            try (Workers writers = new Workers(MEMBERS, 2, (member, id) -> write(client(member), id));
                    Workers upkeep =
                            new Workers(MEMBERS, 1, (member, id) -> compactAndCheckpoint(client(member), id))) {
                upkeep.awaitProgress(MEMBERS, 1);
                for (int kill = 1; kill <= KILLS; kill++) killAndRestart(kill, writers);
                upkeep.awaitProgress(MEMBERS, 1);
            }
            System.out.printf(
                    "%d kills, %,d writes acknowledged, %,d checkpoints%n", KILLS, keys.count(), checkpoints.get());

            Set<String> hashes = new HashSet<>();
            long revision = revisionAfterAPut(cluster.client("a"), 0);
            for (String member : MEMBERS) {
                keys.assertHeldBy(cluster.client(member));
                hashes.add(cluster.client(member)
                        .call("/v3/maintenance/hashkv", Map.of("revision", revision))
                        .required("hash")
                        .asText());
                assertNeededNoRepair(member);
            }
            assertThat(hashes).hasSize(1);
        }
    }

    /** Every tenth kill, from the third, takes all members at once. Every fifth is repeated during the start. */
    private void killAndRestart(int kill, Workers writers) throws InterruptedException {
        List<String> victims = kill % 10 == 3 ? MEMBERS : List.of(MEMBERS.get(random.nextInt(MEMBERS.size())));
        Thread.sleep(random.nextInt(LONGEST_LULL_MILLIS));
        kill(victims);
        if (kill % 5 == 2) {
            victims.forEach(cluster::launch);
            Thread.sleep(random.nextInt(LONGEST_START_MILLIS));
            kill(victims);
        }
        cluster.start(victims);
        writers.awaitProgress(victims, 5);
    }

    private void kill(List<String> victims) {
        for (String victim : victims)
            assertThat(cluster.process(victim).isAlive()).as(cluster::toString).isTrue();
        cluster.kill(victims);
        victims.forEach(this::assertNeededNoRepair);
    }

    /** A peer would mend a bad checkpoint, and so hide that a kill had left one. */
    private void assertNeededNoRepair(String member) {
        assertThat(cluster.process(member).errors()).doesNotContain("damage", "being repaired", "halted");
    }

    private Client client(String member) {
        return cluster.client(member).giveUpAfter(CALL_TIME);
    }

    /** The pause leaves the processors to a member that is starting. */
    private void write(Client member, long id) throws IOException {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        keys.write(member, id);
    }

    private void compactAndCheckpoint(Client member, long id) throws IOException {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
        long revision = revisionAfterAPut(member, id);
        member.call("/v3/maintenance/defragment", Map.of());
        checkpoints.incrementAndGet();
        if (id % 4 == 0) member.call("/v3/kv/compaction", Map.of("revision", revision));
    }

    /** It overwrites one of a few keys, which gives compaction something to delete. */
    private static long revisionAfterAPut(Client member, long id) throws IOException {
        return member.call("/v3/kv/put", Map.of("key", new byte[] {'x', (byte) (id % 4)}, "value", new byte[1024]))
                .at("/header/revision")
                .asLong();
    }
}
