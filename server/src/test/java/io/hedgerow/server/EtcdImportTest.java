package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.client.EtcdImport;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.Keys;
import io.hedgerow.server.client.Loader;
import io.hedgerow.server.client.Login;
import io.hedgerow.server.proto.RangeResponse;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Imports from a real etcd that changes meanwhile, or has users. */
class EtcdImportTest {
    @TempDir
    Path dir;

    private RealEtcd etcd;
    private Solo target;

    @BeforeEach
    void start() throws Exception {
        etcd = new RealEtcd(dir);
        target = new Solo(dir);
        etcd.grpc.put("a", "1");
        etcd.grpc.put("b", "2");
        change("lease/grant {'ID':7,'TTL':600}", "kv/put {'key':'Yw==','lease':7}", "kv/put {'key':'ZA==','lease':7}");
    }

    @AfterEach
    void stop() {
        if (target != null) target.close();
        if (etcd != null) etcd.close();
    }

    @Test
    void aWriteDuringTheCopyFailsItAndLeavesTheTargetClosedUntilItIsRunAgain() throws Exception {
        for (List<String> writes : List.of(
                List.of("kv/put {'key':'YQ==','value':'Mw=='}"),
                List.of("kv/deleterange {'key':'Yg=='}"),
                List.of("kv/put {'key':'eA=='}", "kv/deleterange {'key':'eA=='}"),
                List.of("kv/deleterange {'key':'ZA=='}"),
                // One revision and one lease fewer, as if the lease had only ended.
                List.of("kv/put {'key':'Yw=='}", "lease/revoke {'ID':7}"))) {
            assertThatThrownBy(() -> importWhile(writes.toArray(String[]::new)), "%s", writes)
                    .hasMessageContaining("etcd changed while it was copied");
            assertThatThrownBy(target.grpc::all).hasMessageStartingWith("FAILED_PRECONDITION");
        }
        assertIsCopied(importWhile(), 0);
    }

    @Test
    void leasesThatEndOrBeginDuringTheCopyAreFollowed() throws Exception {
        Loader.Summary summary = importWhile("lease/revoke {'ID':7}", "lease/grant {'ID':8,'TTL':600}");
        assertIsCopied(summary, 1);
        assertThat(summary.keys()).isEqualTo(2);
        assertThat(target.post("/v3/lease/leases", "{}")).contains("\"leases\":[{\"ID\":\"8\"}]");
    }

    @Test
    void usersAndRolesComeAlongUnlessTheyAreDropped() throws Exception {
        etcdctl("user", "add", "root:secret");
        etcdctl("role", "add", "reader");
        etcdctl("auth", "enable");
        assertThatThrownBy(this::importWhile).hasMessageContaining("--user");
        assertThatThrownBy(() ->
                        EtcdImport.copy(gateway(etcd.url).as(new Login("root", "wrong")), gateway(target.url()), false))
                .hasMessageContaining("invalid user ID or password");
        assertThat(target.grpc.all().getCount()).isZero();

        Login root = new Login("root", "secret");
        Gateway source = gateway(etcd.url).as(root);
        assertThat(EtcdImport.copy(source, gateway(target.url()), false))
                .isEqualTo(new Loader.Summary(4, 1, 5, 1, 2, true));
        assertThatThrownBy(target.grpc::all).hasMessageContaining("user name is empty");
        Gateway copy = gateway(target.url()).as(root);
        // That ends etcd's tokens, so its client must sign in again.
        etcdctl("--user", "root:secret", "auth", "disable");
        etcdctl("auth", "enable");
        assertThat(new Keys(copy).get(KeyRange.ALL, 0, 0).getKvsList())
                .isEqualTo(new Keys(source).get(KeyRange.ALL, 0, 0).getKvsList());

        try (Solo next = new Solo(dir)) {
            assertThat(EtcdImport.copy(copy, gateway(next.url()), true))
                    .isEqualTo(new Loader.Summary(4, 1, 5, 0, 0, false));
            assertThat(next.grpc.all().getCount()).isEqualTo(4);
        }
    }

    private void assertIsCopied(Loader.Summary summary, long leases) {
        RangeResponse original = etcd.grpc.all();
        long revision = original.getHeader().getRevision();
        assertThat(summary).isEqualTo(new Loader.Summary(original.getCount(), leases, revision, 0, 0, false));
        assertThat(target.grpc.all().getKvsList()).isEqualTo(original.getKvsList());
        assertThat(target.grpc.all().getHeader().getRevision()).isEqualTo(revision);
    }

    /** Imports through a relay that makes these changes in etcd as the load begins, after the first keys were read. */
    private Loader.Summary importWhile(String... changes) throws IOException {
        HttpServer relay = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        relay.createContext("/", exchange -> forward(exchange, changes));
        relay.start();
        try {
            Gateway relayed = gateway("http://127.0.0.1:" + relay.getAddress().getPort());
            return EtcdImport.copy(gateway(etcd.url), relayed, false);
        } finally {
            relay.stop(0);
        }
    }

    private void forward(HttpExchange exchange, String... changes) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            if (path.endsWith("/begin")) change(changes);
            String[] answer = target.post(
                            path, new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8))
                    .split(" ", 2);
            exchange.sendResponseHeaders(Integer.parseInt(answer[0]), 0);
            exchange.getResponseBody().write(answer[1].getBytes(StandardCharsets.UTF_8));
        } catch (Exception failure) {
            throw new IOException(failure);
        }
    }

    /** Each is a path and a body, written with ' for ". */
    private void change(String... requests) throws Exception {
        for (String request : requests) {
            String[] parts = request.replace('\'', '"').split(" ", 2);
            assertThat(Solo.send(HttpRequest.newBuilder(URI.create(etcd.url + "/v3/" + parts[0]))
                            .POST(HttpRequest.BodyPublishers.ofString(parts[1]))))
                    .startsWith("200");
        }
    }

    private void etcdctl(String... arguments) {
        Program.etcdctl(dir, etcd.url, arguments).awaitSuccess();
    }

    private static Gateway gateway(String url) throws IOException {
        return new Gateway(List.of(url), null, null, null);
    }
}
