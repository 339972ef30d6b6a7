package io.hedgerow.server.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.RangeRequest;
import io.hedgerow.server.proto.RangeResponse;
import io.hedgerow.server.rpc.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyPagesTest {
    private static final int MIB = 1 << 20;
    private static final int SMALL_KEYS = 2000;
    private static final ByteString LARGE = ByteString.copyFrom(new byte[MIB]);

    private final List<KeyValue> entries = IntStream.range(0, SMALL_KEYS + 20)
            .mapToObj(index -> KeyValue.newBuilder()
                    .setKey(ByteString.copyFromUtf8("%05d".formatted(index)))
                    .setValue(index < SMALL_KEYS ? ByteString.EMPTY : LARGE)
                    .build())
            .toList();

    @Test
    void pagesGrowAmongSmallKeysAndShrinkAtLargeOnes() throws IOException {
        HttpServer source = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        source.createContext("/v3/kv/range", this::answer);
        source.start();
        List<RangeResponse> read = new ArrayList<>();
        try {
            String endpoint = "127.0.0.1:" + source.getAddress().getPort();
            KeyPages pages = new KeyPages(new Gateway(List.of(endpoint), null, null, null));
            do read.add(pages.next());
            while (read.get(read.size() - 1).getMore());
        } finally {
            source.stop(0);
        }
        assertThat(read.stream().flatMap(page -> page.getKvsList().stream())).isEqualTo(entries);
        assertThat(read.stream().map(RangeResponse::getSerializedSize)).allMatch(bytes -> bytes < 12 * MIB);
        assertThat(read.stream().map(RangeResponse::getKvsCount)).contains(500).endsWith(1);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            RangeRequest request = (RangeRequest) Json.parseRequest(
                            new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8),
                            RangeRequest.getDefaultInstance())
                    .orElseThrow();
            String from = request.getKey().toStringUtf8();
            List<KeyValue> rest = entries.stream()
                    .filter(entry -> entry.getKey().toStringUtf8().compareTo(from) >= 0)
                    .toList();
            RangeResponse.Builder page = RangeResponse.newBuilder()
                    .addAllKvs(rest.stream().limit(request.getLimit()).toList())
                    .setMore(rest.size() > request.getLimit());
            page.getHeaderBuilder().setRevision(2);
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(Json.print(page.build()).getBytes(StandardCharsets.UTF_8));
        }
    }
}
