package io.hedgerow.server;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.server.config.ServerConfig;
import io.hedgerow.server.config.Settings;
import io.hedgerow.server.http.RawHttp2;
import io.hedgerow.server.proto.Compare;
import io.hedgerow.server.proto.TxnRequest;
import io.hedgerow.server.proto.TxnResponse;
import io.hedgerow.server.proto.WatchCreateRequest;
import io.hedgerow.server.proto.WatchRequest;
import io.hedgerow.server.proto.WatchResponse;
import io.hedgerow.testing.FreePorts;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What all clients together may hold, on a member that is told of a tiny heap. Whatever they held must come back. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ClientLimitsTest {
    private static final int HEAP = 16 << 20;
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final WatchRequest.Builder CREATE = WatchRequest.newBuilder()
            .setCreateRequest(WatchCreateRequest.newBuilder().setKey(Grpc.bytes("k".repeat(2000))));

    private final int port = FreePorts.next();
    private final Grpc grpc = new Grpc(port);
    private final List<AutoCloseable> clients = new ArrayList<>(List.of(grpc));
    private Server server;

    @BeforeEach
    void start(@TempDir Path dir) throws Exception {
        Map<String, String> flags = Map.of(
                "data-dir", dir.toString(),
                "listen-client-urls", "http://127.0.0.1:" + port,
                "listen-peer-urls", "http://127.0.0.1:" + FreePorts.next());
        server = Server.start(ServerConfig.read(Settings.of(flags, Map.of()), HEAP), Map.of());
        server.ready().get();
    }

    @AfterEach
    void everythingIsGivenBack() throws Exception {
        try (Server closed = server) {
            for (AutoCloseable client : clients) client.close();
            await().atMost(PATIENCE).ignoreExceptions().untilAsserted(() -> {
                for (String use : List.of("requests", "replies", "watches"))
                    assertThat(held(use)).as(use).isZero();
                // Those of the request that asks.
                assertThat(held("connections") + held("unread")).isLessThan(30_000);
            });
        }
    }

    @Test
    void watchesAreBoundedOverAllStreamsAndLeaveRoomForOtherCalls() throws Exception {
        List<Grpc.Duplex<WatchResponse>> streams = List.of(grpc.watch(), grpc.watch());
        WatchResponse response;
        int created = 0;
        do response = streams.get(created++ % 2).send(CREATE).next();
        while (!response.getCanceled() && created < 2000);
        assertThat(response.getCancelReason()).contains("no room for another watch");
        assertThat(created).isGreaterThan(300);
        assertThat(grpc.put("k", "v")).isEqualTo(2);

        streams.get(0).close();
        await().atMost(PATIENCE).until(() -> !streams.get(1).send(CREATE).next().getCanceled());
    }

    @Test
    void requestsThatStallHalfwayGiveWay() throws Exception {
        String head = "POST /v3/kv/put HTTP/1.1\r\nHost: x\r\nContent-Length: 900000\r\n\r\n";
        for (int index = 0; index < 100; index++)
            connect().getOutputStream().write((head + " ".repeat(60_000)).getBytes(US_ASCII));
        await().atMost(PATIENCE).until(() -> held("requests") > HEAP / 6);
        assertThat(held("requests")).isLessThan(HEAP / 4);
        await().atMost(PATIENCE).ignoreExceptions().until(() -> grpc.put("k", "x".repeat(1 << 20)) > 0);
    }

    @Test
    void connectionsAreBoundedAndIdleOnesGiveWayButNotThoseThatWatch() throws Exception {
        Grpc.Duplex<WatchResponse> watch = grpc.watch().send(CREATE);
        watch.next();
        List<Socket> idle = new ArrayList<>();
        for (int index = 0; index < 300; index++) idle.add(connect());
        await().atMost(PATIENCE).ignoreExceptions().until(() -> held("connections") < HEAP / 12);
        await().atMost(PATIENCE)
                .until(() -> idle.stream().filter(ClientLimitsTest::isHungUp).count() >= 80);
        grpc.put("k".repeat(2000), "v");
        assertThat(watch.next().getEventsCount()).isOne();
    }

    @Test
    void readersThatStallDoNotKeepOthersFromLongResponses() throws Exception {
        for (int index = 0; index < 40; index++) grpc.put("k" + index, "x".repeat(100_000));
        RawHttp2 stalled = new RawHttp2(port);
        clients.add(stalled);
        byte[] rangeOverAll = HexFormat.of().parseHex("00000000060a0100120100");
        for (int stream = 0; stream < 50; stream++)
            stalled.open("/etcdserverpb.KV/Range").data(rangeOverAll, true);
        await().atMost(PATIENCE).until(() -> held("unread") > HEAP / 32);
        assertThat(held("unread")).isLessThan(HEAP / 8);
        assertThat(grpc.all().getKvsCount()).isEqualTo(40);
    }

    @Test
    void aSmallRequestThatWouldParseIntoFarMoreIsRefusedUnparsed() throws Exception {
        TxnRequest empties = TxnRequest.newBuilder()
                .addAllCompare(Collections.nCopies(700_000, Compare.getDefaultInstance()))
                .build();
        assertThatThrownBy(() -> grpc.call("etcdserverpb.KV/Txn", empties, TxnResponse.getDefaultInstance()))
                .hasMessageContaining("too many parts");
        String json = "{\"compare\":[" + "{},".repeat(150_000) + "{}]}";
        assertThat(Solo.send(request("/v3/kv/txn").POST(HttpRequest.BodyPublishers.ofString(json))))
                .startsWith("429")
                .contains("too many parts");
    }

    private Socket connect() throws IOException {
        Socket socket = new Socket("127.0.0.1", port);
        socket.setSoTimeout(1);
        clients.add(socket);
        return socket;
    }

    private static boolean isHungUp(Socket socket) {
        try {
            return socket.getInputStream().read() < 0;
        } catch (IOException silent) {
            return !(silent instanceof SocketTimeoutException);
        }
    }

    private long held(String use) throws Exception {
        Matcher gauge = Pattern.compile("hedgerow_server_memory_bytes\\{use=\"" + use + "\"} (\\S+)")
                .matcher(Solo.send(request("/metrics")));
        if (!gauge.find()) throw new IOException("no gauge of " + use);
        return (long) Double.parseDouble(gauge.group(1));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
    }
}
