package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** etcd's runbook for changing members, followed with etcdctl. */
class MembershipTest {
    @TempDir
    Path dir;

    @Test
    void addsALearnerPromotesItMakesItLeadAndRemovesTheFounder() throws Exception {
        try (Solo founder = new Solo(dir, "name", "old", "protocol", "raft")) {
            founder.grpc.put("key", "value");
            String peer = "http://127.0.0.1:" + FreePorts.next();
            String added = etcdctl(founder.url(), "member", "add", "new", "--learner", "--peer-urls", peer)
                    .awaitSuccess();
            String id = added.replaceFirst("(?s)Member +(\\w+) added.*", "$1");
            assertThat(etcdctl(founder.url(), "member", "list").awaitSuccess()).contains(id + ", unstarted, , " + peer);
            etcdctl(founder.url(), "member", "add", "twin", "--peer-urls", peer).awaitText("Peer URLs already exists");
            etcdctl(founder.url(), "member", "promote", id).awaitText("in sync with leader");

            int port = FreePorts.next();
            String url = "http://127.0.0.1:" + port;
            String cluster = added.replaceFirst("(?s).*ETCD_INITIAL_CLUSTER=\"([^\"]+)\".*", "$1");
            try (Server joiner = Solo.start(
                    dir,
                    "http",
                    port,
                    "name",
                    "new",
                    "initial-cluster",
                    cluster,
                    "initial-cluster-state",
                    "existing",
                    "listen-peer-urls",
                    peer)) {
                joiner.ready().get(60, TimeUnit.SECONDS);
                assertThat(Scraped.from(url).sum("etcd_server_is_learner")).isOne();
                assertThat(Solo.send(HttpRequest.newBuilder(URI.create(url + "/readyz"))))
                        .startsWith("200");
                assertThat(Solo.send(HttpRequest.newBuilder(URI.create(url + "/readyz/non_learner"))))
                        .startsWith("503");
                etcdctl(founder.url(), "member", "promote", id).awaitSuccess();
                etcdctl(founder.url(), "member", "update", id, "--peer-urls", peer)
                        .awaitSuccess();
                etcdctl(founder.url() + "," + url, "move-leader", id).awaitSuccess();
                await().atMost(Duration.ofSeconds(30))
                        .until(() -> joiner.status().get().leader().equals("new"));

                String founderId =
                        Long.toHexString(founder.grpc.all().getHeader().getMemberId());
                etcdctl(url, "member", "remove", founderId).awaitSuccess();
                assertThatThrownBy(() -> founder.server.stopped().get(60, TimeUnit.SECONDS))
                        .hasMessageContaining("removed");
                assertThat(etcdctl(url, "member", "list").awaitSuccess())
                        .isEqualTo(id + ", started, new, " + peer + ", " + url + ", false\n");
                assertThat(etcdctl(url, "get", "key").awaitSuccess()).isEqualTo("key\nvalue\n");
                etcdctl(url, "member", "remove", founderId).awaitText("member not found");
            }
        }
    }

    @Test
    void aMemberThatNeverStartedCanBeMovedAndRemoved() throws Exception {
        try (Solo founder = new Solo(dir)) {
            String mistaken = add(founder, "http://127.0.0.1:" + FreePorts.next());
            String other = add(founder, "http://127.0.0.1:" + FreePorts.next());
            String moved = "http://127.0.0.1:" + FreePorts.next();
            etcdctl(founder.url(), "member", "update", other, "--peer-urls", moved)
                    .awaitSuccess();
            etcdctl(founder.url(), "member", "remove", mistaken).awaitSuccess();
            assertThat(etcdctl(founder.url(), "member", "list").awaitSuccess())
                    .contains(other + ", unstarted, , " + moved)
                    .doesNotContain(mistaken);
        }
    }

    private String add(Solo founder, String peer) {
        return etcdctl(founder.url(), "member", "add", "new", "--peer-urls", peer)
                .awaitSuccess()
                .replaceFirst("(?s)Member +(\\w+) added.*", "$1");
    }

    private Program etcdctl(String endpoints, String... arguments) {
        return Program.etcdctl(dir, endpoints, arguments);
    }
}
