package io.hedgerow.cli;

import static io.hedgerow.cli.process.ServeCluster.MEMBERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.Client;
import io.hedgerow.cli.process.Havoc;
import io.hedgerow.cli.process.HeapWatch;
import io.hedgerow.cli.process.RegisterHistory;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.cli.process.Workers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes under load and every kind of fault: each kind once, and then at random for {@code soak.minutes}. */
@Tag("thorough")
class SoakIT {
    private static final Duration TIME = Duration.ofMinutes(Long.getLong("soak.minutes", 0));
    private static final long SEED = Long.getLong("soak.seed", 1);
    private static final long THINKING_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    /** Until the log is trimmed, its index grows by a few words with each write. */
    private static final int HEAP_BYTES_PER_WRITE = 64;

    private static final int HEAP_SLACK_BYTES = 8 << 20;
    private static final int FLAT_WITHIN_BYTES = 2 << 20;
    private static final Duration LONG_ENOUGH_TO_TRIM = Duration.ofMinutes(10);
    /** Its condition never holds, so it fills the log and leaves the store and its revision alone. */
    private static final Map<String, Object> BALLAST = Map.of(
            "compare", List.of(Map.of("key", new byte[1], "target", "VERSION", "result", "GREATER", "version", 0)),
            "success", List.of(Map.of("request_put", Map.of("key", new byte[1], "value", new byte[128 << 10]))));

    private final List<RegisterHistory> keys =
            Stream.generate(RegisterHistory::new).limit(4).toList();
    private final AtomicLong attempted = new AtomicLong();
    private final AtomicLong acknowledged = new AtomicLong();
    private final AtomicLong lastAcknowledgedAt = new AtomicLong();
    private final LongAccumulator longestPause = new LongAccumulator(Math::max, 0);

    @Test
    void nothingIsLostRepeatedOrStaleAndServiceGoesOn(@TempDir Path dir) throws Exception {
        try (ServeCluster cluster = new ServeCluster(
                dir, Protocol.QUEPAXA, "--auto-compaction-mode=revision", "--auto-compaction-retention=1000")) {
            cluster.start(MEMBERS);
            Map<Havoc.Kind, Integer> done = new EnumMap<>(Havoc.Kind.class);
            HeapWatch heap = new HeapWatch(dir, cluster, Havoc.SURVIVOR);
            long heapBefore;
            lastAcknowledgedAt.set(System.nanoTime());
            try (Workers clients = new Workers(MEMBERS, 4, (member, id) -> readOrWrite(cluster.client(member), id));
                    Workers ballast = new Workers(MEMBERS, 1, (member, id) -> fillTheLog(cluster.client(member)))) {
                clients.awaitProgress(MEMBERS, 500);
                heapBefore = heap.sample();
                wreakHavoc(cluster, done, heap);
                clients.awaitProgress(MEMBERS, 50);
                ballast.awaitProgress(MEMBERS, 1);
            }
            long heapAfter = heap.sample();
            System.out.printf(
                    "%s; %,d writes acknowledged; longest pause %,d ms; heap from %,d to %,d bytes%n",
                    done, acknowledged.get(), TimeUnit.NANOSECONDS.toMillis(longestPause.get()), heapBefore, heapAfter);

            for (RegisterHistory key : keys) assertThat(key.violation()).isEmpty();
            for (String member : MEMBERS) {
                assertThat(writesApplied(cluster.client(member))).isBetween(acknowledged.get(), attempted.get());
            }
            assertThat(Duration.ofNanos(longestPause.get())).isLessThan(Duration.ofSeconds(10));
            assertThat(heapAfter).isLessThan(heapBefore + HEAP_SLACK_BYTES + HEAP_BYTES_PER_WRITE * attempted.get());
            if (TIME.compareTo(LONG_ENOUGH_TO_TRIM) >= 0) assertFlat(heap);
        }
    }

    private static void assertFlat(HeapWatch heap) {
        System.out.println("heap after each round since the log was first trimmed: " + heap.sinceTrimming());
        assertThat(heap.sinceTrimming()).hasSizeGreaterThanOrEqualTo(9);
        assertThat(heap.growthSinceTrimming()).isLessThan(FLAT_WITHIN_BYTES);
    }

    private static void wreakHavoc(ServeCluster cluster, Map<Havoc.Kind, Integer> done, HeapWatch heap)
            throws Exception {
        Random random = new Random(SEED);
        List<Havoc.Kind> kinds = new ArrayList<>(List.of(Havoc.Kind.values()));
        long end = System.nanoTime() + TIME.toNanos();
        try (Havoc havoc = new Havoc(cluster, random)) {
            do {
                havoc.snapshot();
                Collections.shuffle(kinds, random);
                for (Havoc.Kind kind : kinds) {
                    done.merge(kind, 1, Integer::sum);
                    havoc.wreak(kind);
                }
                heap.sample();
            } while (System.nanoTime() - end < 0);
        } catch (RuntimeException failure) {
            throw new AssertionError("in a round of " + kinds + ", having begun " + done + "\n" + cluster, failure);
        }
    }

    /** So that logs are trimmed amid the faults, and a member that lost its disk needs a snapshot. */
    private static void fillTheLog(Client member) throws IOException {
        LockSupport.parkNanos(5 * THINKING_NANOS);
        member.giveUpAfter(Duration.ofSeconds(3)).call("/v3/kv/txn", BALLAST);
    }

    private void readOrWrite(Client member, long id) throws IOException {
        LockSupport.parkNanos(THINKING_NANOS);
        int key = ThreadLocalRandom.current().nextInt(keys.size());
        Client client = member.giveUpAfter(Duration.ofSeconds(3));
        if (ThreadLocalRandom.current().nextBoolean()) {
            keys.get(key).read(client, "register" + key);
            return;
        }
        attempted.incrementAndGet();
        keys.get(key).write(client, "register" + key, Long.toString(id));
        acknowledged.incrementAndGet();
        long now = System.nanoTime();
        longestPause.accumulate(now - lastAcknowledgedAt.getAndSet(now));
    }

    /** An empty store is at revision 1, and each put adds one. */
    private static long writesApplied(Client member) throws IOException {
        return member.call("/v3/kv/range", Map.of("key", new byte[1]))
                        .at("/header/revision")
                        .asLong()
                - 1;
    }
}
