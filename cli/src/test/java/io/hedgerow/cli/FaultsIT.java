package io.hedgerow.cli;

import static io.hedgerow.cli.process.ServeCluster.MEMBERS;
import static io.hedgerow.cli.process.ServeCluster.allBut;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.Client;
import io.hedgerow.cli.process.RegisterHistory;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.cli.process.Workers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Real processes under load, killed, frozen and cut off. */
class FaultsIT {
    @Nested
    class QuePaxa extends OnProtocol {
        QuePaxa() {
            super(Protocol.QUEPAXA);
        }
    }

    @Nested
    @Tag("thorough")
    class Raft extends OnProtocol {
        Raft() {
            super(Protocol.RAFT);
        }
    }

    @Nested
    @Tag("thorough")
    class MultiPaxos extends OnProtocol {
        MultiPaxos() {
            super(Protocol.MULTI_PAXOS);
        }
    }

    @Nested
    @Tag("thorough")
    class Mencius extends OnProtocol {
        Mencius() {
            super(Protocol.MENCIUS);
        }
    }

    @Nested
    @Tag("thorough")
    class Rabia extends OnProtocol {
        Rabia() {
            super(Protocol.RABIA);
        }
    }

    @Nested
    @Tag("thorough")
    class EPaxos extends OnProtocol {
        EPaxos() {
            super(Protocol.EPAXOS);
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class OnProtocol {
        private final Protocol protocol;
        private final Map<String, String> acknowledged = new ConcurrentHashMap<>();
        private ServeCluster cluster;

        OnProtocol(Protocol protocol) {
            this.protocol = protocol;
        }

        @BeforeAll
        void start(@TempDir Path dir) throws IOException {
            cluster = new ServeCluster(dir, protocol);
            cluster.start(MEMBERS);
        }

        @BeforeEach
        void repair() {
            cluster.heal();
            cluster.start(MEMBERS.stream()
                    .filter(member -> !cluster.process(member).isAlive())
                    .toList());
        }

        @AfterAll
        void stop() throws IOException {
            cluster.close();
        }

        @Test
        void killingTheLeaderFailsNoWriteSentToTheOthers() throws Exception {
            Workers writers = writers("leader");
            String leader;
            try (writers) {
                writers.awaitProgress(MEMBERS, 100);
                leader = cluster.client("a").leader();
                cluster.kill(List.of(leader));
                writers.awaitProgress(allBut(leader), 100);
            }
            assertThat(writers.failuresOn(leader)).isNotEmpty();
            for (String survivor : allBut(leader)) {
                assertThat(writers.failuresOn(survivor)).as("%s", cluster).isEmpty();
                assertHoldsAllAcknowledged(survivor);
            }
        }

        @Test
        void killingAllThreeLosesNothingAcknowledged() throws Exception {
            try (Workers writers = writers("all")) {
                writers.awaitProgress(MEMBERS, 100);
                cluster.kill(MEMBERS);
            }
            cluster.start(MEMBERS);
            for (String member : MEMBERS) assertHoldsAllAcknowledged(member);
        }

        @Test
        void historiesStayLinearizableWhileMembersFreezeAndLinksAreCut() throws Exception {
            List<RegisterHistory> keys = List.of(new RegisterHistory(), new RegisterHistory());
            try (Workers clients = new Workers(MEMBERS, 4, (member, id) -> readOrWrite(keys, member, id))) {
                clients.awaitProgress(MEMBERS, 50);

                String frozen = cluster.client("a").leader();
                cluster.freeze(frozen);
                clients.awaitProgress(allBut(frozen), 50);
                clients.awaitFailure(frozen);
                cluster.thaw(frozen);
                clients.awaitProgress(MEMBERS, 50);

                String isolated = cluster.client("a").leader();
                allBut(isolated).forEach(other -> cluster.cut(isolated, other));
                clients.awaitProgress(allBut(isolated), 50);
                clients.awaitFailure(isolated);
                cluster.heal();
                clients.awaitProgress(MEMBERS, 50);

                String leader = cluster.client("a").leader();
                List<String> others = allBut(leader);
                cluster.cut(leader, others.get(0));
                cluster.delay(leader, others.get(1), Duration.ofMillis(20));
                clients.awaitProgress(List.of(others.get(1)), 50);
                cluster.heal();
                clients.awaitProgress(MEMBERS, 50);
            }
            for (RegisterHistory key : keys) {
                assertThat(key.size()).isGreaterThan(200);
                assertThat(key.violation()).isEmpty();
            }
        }

        private Workers writers(String prefix) {
            return new Workers(MEMBERS, 4, (member, id) -> {
                cluster.client(member).put(prefix + id, "value " + id);
                acknowledged.put(prefix + id, "value " + id);
            });
        }

        private void assertHoldsAllAcknowledged(String member) throws IOException {
            Set<Map.Entry<String, String>> lost = new HashSet<>(acknowledged.entrySet());
            lost.removeAll(cluster.client(member).all(false).entrySet());
            assertThat(lost).as("acknowledged, but not on %s", member).isEmpty();
        }

        private void readOrWrite(List<RegisterHistory> keys, String member, long id) throws IOException {
            int key = ThreadLocalRandom.current().nextInt(keys.size());
            Client client = cluster.client(member).giveUpAfter(Duration.ofMillis(1500));
            if (ThreadLocalRandom.current().nextBoolean()) keys.get(key).read(client, "register" + key);
            else keys.get(key).write(client, "register" + key, Long.toString(id));
        }
    }
}
