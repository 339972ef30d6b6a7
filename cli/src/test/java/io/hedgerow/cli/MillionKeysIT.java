package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.hedgerow.cli.process.Client;
import io.hedgerow.cli.process.Jar;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("thorough")
class MillionKeysIT {
    private static final int KEYS = 1_000_000;
    private static final int KEYS_PER_TXN = 2000;

    private final int port = FreePorts.next();
    private final int peerPort = FreePorts.next();
    private final Client client = new Client(port, Duration.ofMinutes(2));

    @TempDir
    Path dir;

    @Test
    void needNoLargeHeapAndSurviveARestart() throws IOException {
        try (Program member = serve()) {
            for (int first = 0; first < KEYS; first += KEYS_PER_TXN) {
                client.call(
                        "/v3/kv/txn",
                        Map.of(
                                "success",
                                IntStream.range(first, first + KEYS_PER_TXN)
                                        .mapToObj(MillionKeysIT::put)
                                        .toList()));
            }
            assertThat(member.errors()).doesNotContain("OutOfMemory");
        }
        try (Program member = serve()) {
            JsonNode counted = client.call(
                    "/v3/kv/range", Map.of("key", new byte[1], "range_end", new byte[1], "count_only", true));
            assertThat(counted.path("count").asInt()).as("%s", member).isEqualTo(KEYS);
            assertThat(client.get(key(KEYS - 1))).hasSize(256);
        }
    }

    private Program serve() {
        return Jar.start(
                        dir,
                        List.of("-Xmx128m"),
                        List.of(
                                "serve",
                                "--max-txn-ops",
                                Integer.toString(KEYS_PER_TXN),
                                "--listen-client-urls",
                                "http://127.0.0.1:" + port,
                                "--listen-peer-urls",
                                "http://127.0.0.1:" + peerPort))
                .awaitText("serves clients");
    }

    private static Map<String, Object> put(int index) {
        return Map.of(
                "request_put", Map.of("key", key(index).getBytes(StandardCharsets.UTF_8), "value", new byte[256]));
    }

    /** Distinct, and not in order. */
    private static String key(int index) {
        return "/keys/" + Integer.toHexString(index * 0x9e3779b1);
    }
}
