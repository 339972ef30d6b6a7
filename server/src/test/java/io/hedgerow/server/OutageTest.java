package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.grpc.Metadata;
import io.hedgerow.server.dev.Links;
import io.hedgerow.server.proto.LeaseGrantRequest;
import io.hedgerow.server.proto.LeaseGrantResponse;
import io.hedgerow.server.proto.LeaseKeepAliveRequest;
import io.hedgerow.server.proto.LeaseKeepAliveResponse;
import io.hedgerow.server.proto.MemberRemoveRequest;
import io.hedgerow.server.proto.MemberRemoveResponse;
import io.hedgerow.server.proto.StatusRequest;
import io.hedgerow.server.proto.StatusResponse;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What member a of five says as it starts alone, loses its links, gets them back and sees another member go. */
@Tag("thorough")
class OutageTest {
    private static final List<String> OTHERS = List.of("b", "c", "d", "e");
    private static final List<String> ALL = List.of("a", "b", "c", "d", "e");
    private static final Duration CUT = Duration.ofDays(1);
    private static final String HAS_LEADER = "etcd_server_has_leader";

    /** What is left, in whole seconds, of a lease of 10 s when its client next renews it. */
    private static final int LEASE_SECONDS = 6;

    private final Map<String, Integer> ports = freePorts();
    private final Links links = new Links(freePorts());
    private final Map<String, Server> servers = new HashMap<>();
    private final Grpc a = new Grpc(ports.get("a"));
    private final Grpc c = new Grpc(ports.get("c"));

    @TempDir
    Path dir;

    OutageTest() throws IOException {}

    @AfterEach
    void stop() throws IOException {
        a.close();
        c.close();
        servers.values().forEach(Server::close);
        links.close();
    }

    @Test
    void aMemberTellsTheTruthThroughout() throws Exception {
        aloneItListsItsPeersAsUnreachable();
        for (String member : OTHERS) start(member);
        for (Server server : servers.values()) server.ready().get(60, TimeUnit.SECONDS);
        eventually(
                () -> assertThat(scrape("a").sum("etcd_network_active_peers")).isEqualTo(4));

        withARelayItStillHasALeader();
        cutOffItLetsALeaseMoveInTime();
        cutOffItNamesNoLeader();
        OTHERS.forEach(other -> links.delay("a", other, Duration.ZERO));
        eventually(() -> assertThat(status(a).getErrorsList()).isEmpty());
        assertThat(status(a).getLeader()).isNotZero();
        aRemovedMembersSeriesGo();
    }

    private void aloneItListsItsPeersAsUnreachable() throws Exception {
        start("a");
        eventually(() -> assertThat(scrape("a").samples("hedgerow_peer_reachable"))
                .containsExactlyElementsOf(OTHERS.stream()
                        .map(name -> "hedgerow_peer_reachable{member=\"" + name + "\"} 0.0")
                        .toList()));
        assertThat(scrape("a").sum(HAS_LEADER)).isZero();
        assertThat(scrape("a").sum("hedgerow_server_state", "UNAVAILABLE")).isOne();
        assertThat(page("/livez")).startsWith("200");
    }

    private void withARelayItStillHasALeader() {
        List.of("c", "d", "e").forEach(other -> links.delay("a", other, CUT));
        eventually(() -> {
            Scraped scraped = scrape("a");
            assertThat(scraped.sum("hedgerow_server_state", "NO_MAJORITY")).isOne();
            assertThat(scraped.sum(HAS_LEADER)).isOne();
        });
    }

    private void cutOffItLetsALeaseMoveInTime() {
        LeaseGrantRequest grant =
                LeaseGrantRequest.newBuilder().setTTL(LEASE_SECONDS).build();
        long lease = c.call("etcdserverpb.Lease/LeaseGrant", grant, LeaseGrantResponse.getDefaultInstance())
                .getID();
        LeaseKeepAliveRequest.Builder renewal =
                LeaseKeepAliveRequest.newBuilder().setID(lease);
        try (var first = renewals(a);
                var second = renewals(c)) {
            assertThat(first.send(renewal).next().getTTL()).isEqualTo(LEASE_SECONDS);
            links.delay("a", "b", CUT);
            assertThatThrownBy(first.send(renewal)::next).hasMessage("UNAVAILABLE: etcdserver: no leader");
            assertThat(second.send(renewal).next().getTTL()).isEqualTo(LEASE_SECONDS);
        }
        try (var refused = renewals(a)) {
            assertThatThrownBy(refused::next).hasMessage("UNAVAILABLE: etcdserver: no leader");
        }
    }

    private void cutOffItNamesNoLeader() throws Exception {
        assertThat(status(a).getLeader()).isZero();
        assertThat(Program.etcdctl(dir, url("a"), "endpoint", "status").awaitSuccess())
                .contains("false, false", "etcdserver: no leader");
        assertThat(scrape("a").sum(HAS_LEADER) + scrape("a").sum("etcd_server_is_leader"))
                .isZero();
        assertThat(scrape("a").sum("etcd_network_peer_sent_failures_total")).isPositive();
        assertThat(scrape("c").sum(HAS_LEADER)).isOne();
        assertThat(page("/readyz?exclude=linearizable_read")).startsWith("200");
        assertThat(page("/readyz"))
                .startsWith("503")
                .contains("[+]serializable_read ok", "[-]linearizable_read failed: RAFT NO LEADER");
    }

    private void aRemovedMembersSeriesGo() throws Exception {
        long id;
        try (Grpc e = new Grpc(ports.get("e"))) {
            id = status(e).getHeader().getMemberId();
        }
        String[] labels = {"member=\"e\"", "To=\"" + Long.toHexString(id) + "\""};
        assertThat(scrape("a").text()).contains(labels);
        c.call(
                "etcdserverpb.Cluster/MemberRemove",
                MemberRemoveRequest.newBuilder().setID(id).build(),
                MemberRemoveResponse.getDefaultInstance());
        eventually(() -> assertThat(scrape("a").text()).doesNotContain(labels).contains("member=\"d\""));
    }

    private void start(String name) throws IOException {
        servers.put(
                name,
                Solo.start(
                        dir,
                        "http",
                        ports.get(name),
                        "name",
                        name,
                        "initial-cluster",
                        links.initialCluster(name),
                        "listen-peer-urls",
                        links.listenUrl(name).toString()));
    }

    private static Grpc.Duplex<LeaseKeepAliveResponse> renewals(Grpc member) {
        Metadata requireLeader = new Metadata();
        requireLeader.put(Metadata.Key.of("hasleader", Metadata.ASCII_STRING_MARSHALLER), "true");
        return member.open(
                "etcdserverpb.Lease/LeaseKeepAlive", LeaseKeepAliveResponse.getDefaultInstance(), requireLeader);
    }

    private static StatusResponse status(Grpc member) {
        return member.call(
                "etcdserverpb.Maintenance/Status",
                StatusRequest.getDefaultInstance(),
                StatusResponse.getDefaultInstance());
    }

    private String url(String member) {
        return "http://127.0.0.1:" + ports.get(member);
    }

    private String page(String path) throws Exception {
        return Solo.send(HttpRequest.newBuilder(URI.create(url("a") + path)));
    }

    private Scraped scrape(String member) throws Exception {
        return Scraped.from(url(member));
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(60)).untilAsserted(assertion);
    }

    private static Map<String, Integer> freePorts() {
        return ALL.stream().collect(Collectors.toMap(name -> name, name -> FreePorts.next()));
    }
}
