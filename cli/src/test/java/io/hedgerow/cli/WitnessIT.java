package io.hedgerow.cli;

import static io.hedgerow.cli.process.ServeCluster.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.Client;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.cli.process.Workers;
import io.hedgerow.cli.process.WrittenKeys;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two real servers, a and b, and the witness c, none of which is given a zone. */
@Tag("thorough")
class WitnessIT {
    private static final List<String> SERVERS = List.of("a", "b");
    private static final String WITNESS = "c";

    private final WrittenKeys keys = new WrittenKeys(64);
    private ServeCluster cluster;

    @Test
    void writesGoOnAfterEachOfTheThreeIsKilledInTurn(@TempDir Path dir) throws Exception {
        try (ServeCluster started = new ServeCluster(dir, Protocol.QUEPAXA)) {
            cluster = started;
            ServeCluster.MEMBERS.forEach(this::launch);
            awaitWhole();
            assertWitnessServesOnlyProbes();

            for (String victim : List.of(WITNESS, "a", "b")) {
                List<String> survivors =
                        SERVERS.stream().filter(name -> !name.equals(victim)).toList();
                System.out.printf(
                        "Killing %s paused writes for at most %d ms%n",
                        victim.equals(WITNESS) ? "the witness" : "the server " + victim,
                        longestPauseWhileKilling(victim, survivors).toMillis());
                if (survivors.size() == 1) {
                    Client survivor = cluster.client(survivors.get(0));
                    assertThat(survivor.page("/health")).contains("\"true\"");
                    assertThat(survivor.page("/metrics")).contains("hedgerow_server_state{state=\"DEGRADED\"} 1");
                    keys.assertHeldBy(survivor);
                }
                launch(victim);
                awaitWhole();
            }
            for (String server : SERVERS) keys.assertHeldBy(cluster.client(server));
        }
    }

    private void launch(String name) {
        if (name.equals(WITNESS)) cluster.launch(name, "--witness");
        else cluster.launch(name);
    }

    /** Losing the half that a degraded group runs on would stop it, so the next kill waits for this. */
    private void awaitWhole() {
        SERVERS.forEach(cluster::awaitServing);
        for (String name : ServeCluster.MEMBERS) {
            Program process = cluster.process(name);
            String page = name.equals(WITNESS) ? "/readyz" : "/readyz/not_degraded";
            await().atMost(PATIENCE)
                    .ignoreExceptions()
                    .until(() -> !process.isAlive()
                            || cluster.client(name).page(page).startsWith("ok"));
            assertThat(process.isAlive()).as(process::toString).isTrue();
        }
    }

    private void assertWitnessServesOnlyProbes() throws IOException {
        Client witness = cluster.client(WITNESS);
        assertThat(witness.page("/health")).contains("\"true\"");
        assertThat(witness.page("/metrics"))
                .contains("hedgerow_server_is_witness 1")
                .doesNotContain("etcd_");
        assertThatThrownBy(() -> witness.get("key")).hasMessageContaining("503").hasMessageContaining("is a witness");
        JsonNode members =
                cluster.client("a").call("/v3/cluster/member/list", Map.of()).path("members");
        assertThat(members).hasSize(3).allSatisfy(member -> {
            boolean isWitness = member.path("name").asText().equals(WITNESS);
            assertThat(member.path("isLearner").asBoolean()).isEqualTo(isWitness);
            if (isWitness) assertThat(member.path("clientURLs")).isEmpty();
        });
    }

    /** The longest time between two acknowledgements on one of the survivors, from before the kill until well after it. */
    private Duration longestPauseWhileKilling(String victim, List<String> survivors) throws InterruptedException {
        Map<String, Long> lastAcknowledged = new ConcurrentHashMap<>();
        AtomicLong longest = new AtomicLong();
        long firstId = keys.count() * 1_000_000L;
        try (Workers writers = new Workers(SERVERS, 1, (member, id) -> {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
            keys.write(cluster.client(member), firstId + id);
            long now = System.nanoTime();
            Long before = lastAcknowledged.put(member, now);
            if (before != null && survivors.contains(member)) longest.accumulateAndGet(now - before, Math::max);
        })) {
            writers.awaitProgress(SERVERS, 20);
            cluster.kill(List.of(victim));
            writers.awaitProgress(survivors, 20);
        }
        return Duration.ofNanos(longest.get());
    }
}
