package io.hedgerow.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Consistency;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.Replica;
import io.hedgerow.rocksdb.RocksEngine;
import io.hedgerow.server.dev.DevCluster;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Auth is on, and the member that is called does not know it. */
class UnawareMemberTest {
    /** Longer than the second after which a member judges other calls by what it knows. */
    private static final Duration CUT_OFF_FOR = Duration.ofMillis(1500);

    @TempDir
    Path dir;

    @Test
    void whileItReadsItsLogAPlaintextAdminPortGivesOnlyStatus() throws Exception {
        LoneNode member = new LoneNode(dir);
        try (RunningNode first = member.start(Replica.onDisk(RocksEngine::open))) {
            LoneNode.enableAuth(first.backend().get(60, SECONDS).store());
        }
        CompletableFuture<Boolean> mayOpen = new CompletableFuture<Boolean>().completeOnTimeout(true, 30, SECONDS);
        Replica heldUp = Replica.onDisk((checkpoint, work) -> {
            mayOpen.join();
            return RocksEngine.open(checkpoint, work);
        });

        try (RunningNode second = member.start(heldUp);
                Client client = Hedgerow.client(member.adminAddress).start()) {
            try {
                second.node().ready().get(60, SECONDS);
                assertThat(client.groups().get(60, SECONDS)).containsExactly("etcd");
                assertThat(heldUp.isAuthEnabled()).isFalse();
                assertThatThrownBy(() -> client.backup(OutputStream.nullOutputStream(), Consistency.STALE))
                        .hasMessageContaining("does not know yet whether auth is on");
                assertThatThrownBy(() -> client.deleteGroup("etcd").get(60, SECONDS))
                        .hasMessageContaining("does not know yet whether auth is on");
            } finally {
                mayOpen.complete(true);
            }

            second.backend().get(60, SECONDS);
            assertThatThrownBy(() -> client.backup(OutputStream.nullOutputStream(), Consistency.STALE))
                    .hasMessageContaining("auth is on, and this admin port");
        }
    }

    @Test
    void whileItIsCutOffItLetsNoChangeOfMembersThrough() throws Exception {
        try (DevCluster cluster = DevCluster.start(dir, 0, Map.of())) {
            cluster.ready().get(60, SECONDS);
            cluster.kill("c");
            LoneNode.enableAuth(cluster.server("a").store().get());
            cluster.kill("a");
            cluster.kill("b");
            cluster.revive("c");
            KeyValueStore stale = cluster.server("c").store().get(60, SECONDS);
            assertThat(stale.localAccounts().wereUsed()).isFalse();
            // A call that is let in finds that there is no such member.
            HttpRequest.Builder removal = HttpRequest.newBuilder(
                            URI.create(cluster.clientUrl("c") + "/v3/cluster/member/remove"))
                    .POST(HttpRequest.BodyPublishers.ofString("{\"ID\":1}"));
            FutureTask<String> answer = new FutureTask<>(() -> Solo.send(removal));

            new Thread(answer).start();
            await().during(CUT_OFF_FOR).until(() -> !answer.isDone());
            cluster.revive("a");

            assertThat(answer.get(60, SECONDS)).containsAnyOf("user name is empty", "timed out");
        }
    }
}
