package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.server.dev.DevCluster;
import io.hedgerow.testing.Program;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The development cluster in a process of its own, so that a test can freeze it and stop it. */
final class DevProcess implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    final Program program;

    /** Starts it, and does not wait. */
    DevProcess(Path dir) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        program = Program.start(
                dir,
                Map.of("CLASSPATH", System.getProperty("java.class.path")),
                List.of(java, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx768m", DevProcess.class.getName()));
    }

    public static void main(String[] arguments) throws Exception {
        try (DevCluster cluster = DevCluster.start(Path.of("data"), 0, Map.of())) {
            cluster.ready().join();
            System.out.println("admin " + cluster.adminAddress("a") + " and " + cluster.clientUrl("a") + " is ready");
            // The input ends if the test's process dies.
            System.in.transferTo(OutputStream.nullOutputStream());
        }
    }

    /** Member a's address, once the cluster is ready. */
    String url() {
        return program.awaitText(" is ready").output().replaceFirst("(?s).*(http\\S+) is ready.*", "$1");
    }

    String adminAddress() {
        return program.awaitText(" is ready").output().replaceFirst("(?s).*admin (\\S+) and .*", "$1");
    }

    /** Writes up to 128 keys in one transaction. */
    void put(Map<String, byte[]> entries) throws Exception {
        List<?> puts = entries.entrySet().stream()
                .map(entry -> Map.of(
                        "request_put",
                        Map.of("key", entry.getKey().getBytes(StandardCharsets.UTF_8), "value", entry.getValue())))
                .toList();
        assertThat(post("/v3/kv/txn", JSON.writeValueAsString(Map.of("success", puts))))
                .startsWith("200");
    }

    void put(String key, String value) throws Exception {
        put(Map.of(key, value.getBytes(StandardCharsets.UTF_8)));
    }

    /** The response's status, a space, and its body. */
    String post(String path, String body) throws Exception {
        return Solo.send(
                HttpRequest.newBuilder(URI.create(url() + path)).POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    @Override
    public void close() {
        program.close();
    }
}
