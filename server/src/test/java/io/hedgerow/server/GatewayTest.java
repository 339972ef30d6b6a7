package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.testing.Program;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GatewayTest {
    private static Solo solo;

    @BeforeAll
    static void start(@TempDir Path dir) throws Exception {
        solo = new Solo(dir);
    }

    @AfterAll
    static void stop() {
        solo.close();
    }

    @Test
    void spellsMessagesAndErrorsAsEtcdDoes() throws Exception {
        assertThat(solo.post("/v3/kv/put", "{\"key\":\"YQ==\",\"value\":\"Yg==\",\"novel\":1}"))
                .matches(
                        "200 \\{\"header\":\\{\"cluster_id\":\"\\d+\",\"member_id\":\"\\d+\",\"revision\":\"\\d+\",\"raft_term\":\"1\"}}");
        assertThat(solo.post("/v3beta/kv/range", "{\"key\":\"YQ==\",\"limit\":1}"))
                .contains("\"mod_revision\":\"", "\"value\":\"Yg==\"", "\"count\":\"1\"");
        assertThat(solo.post("/v3/kv/range", ""))
                .isEqualTo(
                        "400 {\"error\":\"etcdserver: key is not provided\",\"code\":3,\"message\":\"etcdserver: key is not provided\"}");
        assertThat(solo.post("/v3/auth/user/list", "{}")).startsWith("200");
        assertThat(solo.post("/v3/kv/nothing", "{}")).startsWith("404");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"key\":",
                "{key:\"eA==\"}",
                "{\"key\":\"eA==\"} x",
                "{\"key\":\"eA==\"}{}",
                "[]",
                "{\"key\":\"*\"}",
                "{\"key\":\"eA==\",\"lease\":\"many\"}"
            })
    void refusesMalformedJsonAndWritesNothing(String body) throws Exception {
        assertThat(solo.post("/v3/kv/put", body)).startsWith("400").contains("malformed JSON");
        assertThat(solo.post("/v3/kv/range", "{\"key\":\"eA==\"}")).doesNotContain("kvs");
    }

    @Test
    void statesItsLimits() throws Exception {
        assertThat(solo.post("/v3/kv/txn", nested(32))).startsWith("200");
        assertThat(solo.post("/v3/kv/txn", nested(33))).startsWith("400").contains("32 deep");
        assertThat(solo.post("/v3/kv/txn", nested(20_000))).startsWith("400").contains("nesting depth");
        assertThat(solo.post("/v3/kv/txn", "{\"compare\":[" + "{},".repeat(1_000_000) + "{}]}"))
                .startsWith("400")
                .contains("Token count");
        String ops = String.join(",", Collections.nCopies(129, "{\"request_range\":{\"key\":\"YQ==\"}}"));
        assertThat(solo.post("/v3/kv/txn", "{\"success\":[" + ops + "]}"))
                .contains("etcdserver: too many operations in txn request");
        assertThat(solo.post("/v3/kv/put", "{\"key\":\"YQ==\",\"value\":\"" + "A".repeat(6 << 20) + "\"}"))
                .contains("etcdserver: request is too large");

        solo.grpc.put("large", "x".repeat(1500 * 1024));
        assertThatThrownBy(() -> solo.grpc.put("large", "x".repeat(1537 * 1024)))
                .hasMessage("INVALID_ARGUMENT: etcdserver: request is too large");
        assertThatThrownBy(() -> solo.grpc.put("large", "x".repeat(3 << 20)))
                .hasMessageStartingWith("RESOURCE_EXHAUSTED: grpc: received message larger than max");
    }

    @Test
    void takesAStreamsRequestsAsTheyArrive() throws Exception {
        String create = "{\"create_request\":{\"key\":\"dw==\",\"note\":\"}\\\"{\"}}";
        try (Socket socket = connect("POST /v3/watch HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
                + Integer.toHexString(create.length()) + "\r\n" + create + "\r\n")) {
            Iterator<String> results = new BufferedReader(
                            new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8))
                    .lines()
                    .filter(line -> line.startsWith("{\"result\":"))
                    .iterator();
            assertThat(results.next()).contains("\"created\":true");
            solo.grpc.put("w", "seen");
            assertThat(results.next()).contains("\"value\":\"c2Vlbg==\"");
        }
    }

    @Test
    void endsAKeepAliveStreamAfterItsLastAnswer() throws Exception {
        solo.post("/v3/lease/grant", "{\"ID\":5,\"TTL\":60}");
        List<String> lines = solo.post("/v3/lease/keepalive", "{\"ID\":5}\n{\"ID\":6}")
                .lines()
                .toList();
        assertThat(lines).hasSize(2);
        assertThat(lines.get(0)).endsWith("\"ID\":\"5\",\"TTL\":\"60\"}}");
        assertThat(lines.get(1)).endsWith("\"ID\":\"6\"}}");
    }

    @Test
    void answersPipelinedRequestsInOrder() throws Exception {
        assertThat(
                        exchange(
                                "GET /readyz HTTP/1.1\r\nHost: x\r\n\r\nGET /version HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n"))
                .containsSubsequence("200 OK", "ok\n", "200 OK", "{\"etcdserver\":\"3.5.");
        assertThat(exchange("no protocol at all\r\n\r\n")).contains("400 Bad Request");
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1:2379, http://other.example, 403",
        "127.0.0.1:2379, null, 403",
        "127.0.0.1:2379, http://127.0.0.1:8080, 403",
        "rebound.example:2379, http://rebound.example:2379, 403",
        "localhost:2379, http://localhost:2379, 200",
        "[::1]:2379, http://[::1]:2379, 200"
    })
    void letsOnlyItsOwnPagesWrite(String host, String origin, int status) throws Exception {
        long before = solo.grpc.all().getHeader().getRevision();
        assertThat(exchange("POST /v3/kv/put HTTP/1.1\r\nConnection: close\r\nContent-Length: 14\r\nHost: " + host
                        + "\r\nOrigin: " + origin + "\r\n\r\n{\"key\":\"bw==\"}"))
                .startsWith("HTTP/1.1 " + status);
        assertThat(solo.grpc.all().getHeader().getRevision()).isEqualTo(status == 200 ? before + 1 : before);
    }

    @Test
    void servesProbesAndMetricsButNoButtons() throws Exception {
        assertThat(solo.get("/health")).isEqualTo("200 {\"health\":\"true\",\"reason\":\"\"}");
        assertThat(solo.get("/livez")).isEqualTo("200 ok\n");
        assertThat(solo.get("/readyz/linearizable_read")).isEqualTo("200 ok\n");
        assertThat(solo.get("/metrics"))
                .contains(
                        "hedgerow_store_revision",
                        "hedgerow_log_bytes",
                        "hedgerow_server_calls_seconds_count{method=\"etcdserverpb.KV/Put\"}");
        assertThat(solo.get("/status.json")).contains("\"leader\":\"default\"").doesNotContain("conditions");
        assertThat(solo.post("/dev/kill?member=default", "")).startsWith("404");
    }

    @Test
    void aFullQuotaRaisesAnAlarmUntilThereIsRoom(@TempDir Path dir) throws Exception {
        try (Solo small = new Solo(dir, "quota-backend-bytes", "100000")) {
            small.grpc.put("a", "x".repeat(60_000));
            String full = "RESOURCE_EXHAUSTED: etcdserver: mvcc: database space exceeded";
            assertThatThrownBy(() -> small.grpc.put("a", "x".repeat(60_000))).hasMessage(full);
            assertThatThrownBy(() -> small.grpc.put("b", "")).hasMessage(full);
            assertThat(small.get("/health")).startsWith("503").contains("NOSPACE");
            assertThat(small.get("/health?exclude=NOSPACE")).startsWith("200");

            small.post("/v3/kv/deleterange", "{\"key\":\"YQ==\"}");
            small.post("/v3/kv/compaction", "{\"revision\":3}");
            assertThat(Program.etcdctl(dir, small.url(), "alarm", "disarm").awaitSuccess())
                    .contains("NOSPACE");
            small.grpc.put("a", "x".repeat(60_000));
        }
    }

    private static String nested(int depth) {
        return "{\"success\":[{\"request_txn\":".repeat(depth - 1) + "{}" + "}]}".repeat(depth - 1);
    }

    private static Socket connect(String request) throws IOException {
        Socket socket = new Socket("127.0.0.1", solo.port);
        socket.setSoTimeout(60_000);
        socket.getOutputStream().write(request.getBytes(StandardCharsets.UTF_8));
        return socket;
    }

    private static String exchange(String request) throws IOException {
        try (Socket socket = connect(request)) {
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
