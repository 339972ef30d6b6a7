package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.Election;
import io.etcd.jetcd.election.LeaderKey;
import io.etcd.jetcd.election.LeaderResponse;
import io.etcd.jetcd.election.NotLeaderException;
import io.etcd.jetcd.lock.LockResponse;
import io.etcd.jetcd.options.PutOption;
import io.etcd.jetcd.options.WatchOption;
import io.etcd.jetcd.watch.WatchEvent;
import io.hedgerow.server.dev.DevCluster;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Clients that know nothing of Hedgerow, against three members. */
@Timeout(150)
class StockClientsTest {
    private static final String PYTHON = """
            import sys, etcd3
            etcd = etcd3.client(host='127.0.0.1', port=int(sys.argv[1]))
            events, cancel = etcd.watch_prefix('py/')
            lease = etcd.lease(60)
            etcd.put('py/key', 'one', lease=lease)
            print(etcd.get('py/key')[0], etcd.replace('py/key', 'two', 'three'), lease.refresh()[0].TTL, lease.keys)
            lease.revoke()
            print([type(next(events)).__name__ for _ in range(2)])
            cancel()
            with etcd.lock('py') as lock:
                print(lock.is_acquired(), len(list(etcd.members)), etcd.status().raft_term)
            """;

    @TempDir
    static Path dir;

    private static DevCluster cluster;

    @BeforeAll
    static void start() throws Exception {
        cluster = DevCluster.start(dir, 0, Map.of());
        cluster.ready().get(60, TimeUnit.SECONDS);
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @Test
    void etcdctlLocksElectsAndWatches() {
        try (Program holder = etcdctl("a", "lock", "door").awaitText("door/");
                Program watcher = etcdctl("c", "watch", "--prefix", "--rev", "1", "door/");
                Program waiter = etcdctl("b", "lock", "door", "echo", "entered")) {
            await().atMost(Duration.ofSeconds(60)).until(() -> watcher.output().split("PUT", -1).length > 2);
            assertThat(waiter.output()).isEmpty();
            holder.signal("TERM");
            assertThat(waiter.awaitSuccess()).isEqualTo("entered\n");
            watcher.awaitText("DELETE");
        }
        try (Program first = etcdctl("a", "elect", "chief", "first").awaitText("first\n");
                Program observer = etcdctl("b", "elect", "--listen", "chief").awaitText("first\n");
                Program second = etcdctl("c", "elect", "chief", "second")) {
            first.signal("TERM");
            second.awaitText("second\n");
            observer.awaitText("second\n");
        }
    }

    @Test
    void etcdctlLooksAfterTheCluster() {
        List<String> members =
                etcdctl("b", "member", "list").awaitSuccess().lines().toList();
        assertThat(members).hasSize(3);
        DevCluster.MEMBERS.forEach(name ->
                assertThat(members).anyMatch(line -> line.contains("started, " + name) && line.contains(url(name))));

        String revision = etcdctl("a", "put", "k", "v", "-w", "fields")
                .awaitSuccess()
                .replaceFirst("(?s).*\"Revision\" : (\\d+).*", "$1");
        DevCluster.MEMBERS.forEach(name -> etcdctl(name, "get", "k").awaitSuccess());
        List<String> hashes = etcdctl("a", "endpoint", "hashkv", "--cluster", "--rev", revision)
                .awaitSuccess()
                .lines()
                .map(line -> line.split(", ")[1])
                .toList();
        assertThat(hashes).hasSize(3).containsOnly(hashes.get(0));
        etcdctl("a", "endpoint", "health", "--cluster").awaitSuccess();
        etcdctl("a", "defrag", "--cluster").awaitSuccess();
        assertThat(etcdctl("a", "user", "list").awaitSuccess()).isBlank();
    }

    @Test
    @Tag("thorough")
    void etcdctlChecksPerformance() {
        // Its verdicts on speed depend on the machine; that no request fails does not.
        Program check = etcdctl("a", "check", "perf");
        check.awaitExit();
        assertThat(check.output()).contains("Throughput", "Slowest request").doesNotContain("too many errors");
    }

    @Test
    void jetcd() throws Exception {
        ByteSequence key = bytes("java/key");
        try (Client client = Client.builder()
                .endpoints(
                        DevCluster.MEMBERS.stream().map(StockClientsTest::url).toArray(String[]::new))
                .build()) {
            long brief = client.getLeaseClient().grant(2).get().getID();
            long revision = client.getKVClient()
                    .put(key, bytes("v"), PutOption.builder().withLeaseId(brief).build())
                    .get()
                    .getHeader()
                    .getRevision();
            BlockingQueue<WatchEvent> events = new LinkedBlockingQueue<>();
            client.getWatchClient()
                    .watch(
                            key,
                            WatchOption.builder().withRevision(revision).build(),
                            response -> events.addAll(response.getEvents()));
            assertThat(events.take().getKeyValue().getValue()).isEqualTo(bytes("v"));
            assertThat(events.take().getEventType()).isEqualTo(WatchEvent.EventType.DELETE);

            long one = client.getLeaseClient().grant(600).get().getID();
            long other = client.getLeaseClient().grant(600).get().getID();
            assertThat(client.getLeaseClient().keepAliveOnce(one).get().getTTL())
                    .isEqualTo(600);
            LockResponse held = client.getLockClient().lock(bytes("gate"), one).get();
            CompletableFuture<LockResponse> waiting = client.getLockClient().lock(bytes("gate"), other);
            elect(client.getElectionClient(), one, other);
            assertThat(waiting).isNotDone();
            client.getLockClient().unlock(held.getKey()).get();
            assertThat(waiting.get().getKey()).isEqualTo(bytes("gate/" + Long.toHexString(other)));
        }
    }

    private static void elect(Election election, long one, long other) throws Exception {
        ByteSequence name = bytes("mayor");
        BlockingQueue<String> observed = new LinkedBlockingQueue<>();
        LeaderKey leader = election.campaign(name, one, bytes("first")).get().getLeader();
        election.observe(name, new Election.Listener() {
            @Override
            public void onNext(LeaderResponse response) {
                observed.add(response.getKv().getValue().toString());
            }

            @Override
            public void onError(Throwable failure) {
                observed.add(failure.toString());
            }

            @Override
            public void onCompleted() {
                observed.add("completed");
            }
        });
        assertThat(observed.take()).isEqualTo("first");
        var rival = election.campaign(name, other, bytes("second"));
        election.proclaim(leader, bytes("again")).get();
        election.resign(leader).get();
        rival.get();
        assertThat(List.of(observed.take(), observed.take())).containsExactly("again", "second");
        assertThat(election.leader(name).get().getKv().getValue()).isEqualTo(bytes("second"));
        assertThatThrownBy(() -> election.proclaim(leader, bytes("back")).get())
                .hasCauseInstanceOf(NotLeaderException.class);
    }

    @Test
    void python() {
        // The system's own Python, since that is where its packages go.
        String python = "/usr/bin/python3";
        if (!Files.isExecutable(Path.of(python))
                || Program.start(dir, List.of(python, "-c", "import etcd3")).awaitExit() != 0) {
            throw Program.missing("python3-etcd3");
        }
        assertThat(Program.start(
                                dir,
                                List.of(
                                        python,
                                        "-c",
                                        PYTHON,
                                        Integer.toString(cluster.clientUrl("b").port())))
                        .awaitSuccess())
                .isEqualTo("b'one' False 60 [b'py/key']\n['PutEvent', 'DeleteEvent']\nTrue 3 1\n");
    }

    private static Program etcdctl(String member, String... arguments) {
        return Program.etcdctl(dir, url(member), arguments);
    }

    private static String url(String member) {
        return cluster.clientUrl(member).toString();
    }

    private static ByteSequence bytes(String text) {
        return ByteSequence.from(text, StandardCharsets.UTF_8);
    }
}
