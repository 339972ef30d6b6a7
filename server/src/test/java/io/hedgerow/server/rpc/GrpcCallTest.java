package io.hedgerow.server.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.StringValue;
import io.hedgerow.server.http.Body;
import io.hedgerow.server.http.Ports;
import io.hedgerow.server.http.RawHttp2;
import io.hedgerow.server.http.RecordedExchange;
import io.hedgerow.server.memory.Memory;
import io.hedgerow.testing.FreePorts;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What gRPC's specification asks of a server, where stock clients never go. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class GrpcCallTest {
    private static final byte[] EMPTY_MESSAGE = new byte[5];

    private final Ports ports = new Ports(Memory.ofHeap(), error -> {});
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private RawHttp2 client;

    @BeforeEach
    void start() throws IOException {
        int port = FreePorts.next();
        ports.listen("127.0.0.1", port, null, exchange -> GrpcCall.start(exchange, method(exchange.path()), 100));
        client = new RawHttp2(port);
    }

    @AfterEach
    void stop() throws IOException {
        client.close();
        ports.close();
    }

    private Method method(String path) {
        return new Method(path, List.of(), Method.Shape.UNARY, StringValue.getDefaultInstance(), call -> {
            call.onEnd(() -> ended.complete(null));
            return request -> {
                if (path.equals("/fail")) throw Code.NOT_FOUND.because("100%\n" + "é".repeat(2000));
                if (path.equals("/wait")) return;
                call.send(request);
                call.finish();
            };
        });
    }

    @ParameterizedTest
    @CsvSource({
        "/echo, 0000000000, 0",
        "/echo, 00000000030a0161, 0",
        "/echo, 0000000065, 8",
        "/echo, 00ffffffff, 8",
        "/echo, '', 12",
        "/wait, 00000000000000000000, 12",
        "/echo, 0000000001ff, 13",
        "/echo, 00000000030a, 13",
        "/echo, 0100000000, 13",
        "/echo, 0200000000, 13"
    })
    void eachFaultHasItsStatusHoweverTheBytesAreCut(String path, String hex, String status) throws Exception {
        byte[] body = HexFormat.of().parseHex(hex);
        assertThat(client.open(path).data(body, true).outcome()).containsEntry("grpc-status", status);

        client.open(path);
        for (byte next : body) client.data(new byte[] {next}, false);
        assertThat(client.data(new byte[0], true).outcome()).containsEntry("grpc-status", status);
    }

    @Test
    void aClientThatCompressesIsToldWhatIsAccepted() throws Exception {
        client.open("/echo", "grpc-encoding", "snappy").data(new byte[] {1, 0, 0, 0, 0}, true);
        assertThat(client.outcome()).containsEntry("grpc-status", "12").containsEntry("grpc-accept-encoding", "gzip");
        client.open("/echo", "grpc-encoding", "gzip").data(EMPTY_MESSAGE, true);
        assertThat(client.outcome()).containsEntry("grpc-status", "0");
    }

    @Test
    void gzipIsInflatedOnlyWithinTheLimit() throws Exception {
        assertThat(statusOfGzip(gzip(text(98)))).isEqualTo("0");
        assertThat(statusOfGzip(gzip(text(99)))).isEqualTo("8");
        assertThat(statusOfGzip(Arrays.copyOf(gzip(text(98)), 20))).isEqualTo("13");
        assertThat(statusOfGzip(text(50))).isEqualTo("13");
        assertThat(statusOfGzip(new byte[0])).isEqualTo("13");
    }

    @Test
    void aLongRunOfEmptyGzipPartsIsRefused() throws IOException {
        ByteArrayOutputStream parts = new ByteArrayOutputStream();
        byte[] empty = gzip(new byte[0]);
        for (int count = 0; count < 100_000; count++) parts.write(empty);
        Body body = new Body(new RecordedExchange(new EmbeddedChannel()));
        assertThatThrownBy(() -> Gzip.inflate(ByteBuffer.wrap(parts.toByteArray()), body, 100))
                .hasMessageContaining("too many empty parts");
    }

    private String statusOfGzip(byte[] message) throws Exception {
        byte[] framed = ByteBuffer.allocate(5 + message.length)
                .put((byte) 1)
                .putInt(message.length)
                .put(message)
                .array();
        return client.open("/echo", "grpc-encoding", "gzip")
                .data(framed, true)
                .outcome()
                .get("grpc-status");
    }

    private static byte[] text(int length) {
        return StringValue.of("x".repeat(length)).toByteArray();
    }

    private static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(compressed)) {
            out.write(bytes);
        }
        return compressed.toByteArray();
    }

    @Test
    void aCallEndsAtItsDeadlineThoughTheClientSaysNothing() throws Exception {
        client.open("/wait", "grpc-timeout", "1m").data(EMPTY_MESSAGE, true);
        assertThat(client.outcome()).isEqualTo(Map.of("ended", "CANCEL"));
        assertThat(ended).isDone();
        client.open("/echo", "grpc-timeout", "99999999H").data(EMPTY_MESSAGE, true);
        assertThat(client.outcome()).containsEntry("grpc-status", "0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "S", "-1S", "1s", "123456789S"})
    void aMalformedDeadlineStartsNothing(String timeout) throws Exception {
        client.open("/echo", "grpc-timeout", timeout).data(EMPTY_MESSAGE, true);
        assertThat(client.outcome()).containsEntry("grpc-status", "13");
        assertThat(ended).isNotDone();
    }

    @Test
    void aLongDescriptionIsEscapedAndCutBetweenCharacters() throws Exception {
        String sent = client.open("/fail").data(EMPTY_MESSAGE, true).outcome().get("grpc-message");
        assertThat(sent).startsWith("100%25%0A%C3%A9").hasSizeLessThan(4096);
        assertThat(URLDecoder.decode(sent, StandardCharsets.UTF_8)).matches("100%\né+");
    }

    @Test
    void anEarlyEndDeclinesTheRestOfTheRequest() throws Exception {
        assertThat(client.open("/fail").data(EMPTY_MESSAGE, false).outcome()).containsEntry("grpc-status", "5");
        assertThat(client.outcome()).isEqualTo(Map.of("ended", "NO_ERROR"));
    }

    @Test
    void headersOfOver8KiBAreRefused() throws Exception {
        assertThat(client.open("/echo", "padding", "a".repeat(8200)).outcome()).containsEntry(":status", "431");
    }

    @Test
    void manyCancellationsEndTheirCallsAndSpareTheConnection() throws Exception {
        for (int call = 0; call < 1000; call++) client.open("/wait").cancel();
        ended.join();
        assertThat(client.open("/echo").data(EMPTY_MESSAGE, true).outcome()).containsEntry("grpc-status", "0");
    }
}
