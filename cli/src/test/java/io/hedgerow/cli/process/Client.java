package io.hedgerow.cli.process;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;

/** Calls one member through the gateway. It never retries: every failure is an {@link IOException}. */
public record Client(int port, Duration timeout) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final ObjectMapper JSON = new ObjectMapper();

    public Client(int port) {
        this(port, Duration.ofSeconds(30));
    }

    public Client giveUpAfter(Duration time) {
        return new Client(port, time);
    }

    public void put(String key, String value) throws IOException {
        call("/v3/kv/put", Map.of("key", bytes(key), "value", bytes(value)));
    }

    /** The key's value, which is empty if it has none. */
    public String get(String key) throws IOException {
        return text(call("/v3/kv/range", Map.of("key", bytes(key))).at("/kvs/0/value"));
    }

    /** Everything, read linearizably, or from this member's own copy however old. */
    public Map<String, String> all(boolean stale) throws IOException {
        Map<String, String> all = new TreeMap<>();
        JsonNode found =
                call("/v3/kv/range", Map.of("key", new byte[1], "range_end", new byte[1], "serializable", stale));
        found.path("kvs").forEach(entry -> all.put(text(entry.path("key")), text(entry.path("value"))));
        return all;
    }

    /** The name of the member that this one's Status gives as the leader. */
    public String leader() throws IOException {
        JsonNode id = call("/v3/maintenance/status", Map.of()).path("leader");
        for (JsonNode member : call("/v3/cluster/member/list", Map.of()).path("members")) {
            if (member.path("ID").equals(id)) return member.path("name").asText();
        }
        throw new IOException("the leader " + id + " is not a member");
    }

    public JsonNode call(String path, Object body) throws IOException {
        return JSON.readTree(send(to(path).POST(HttpRequest.BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body)))
                .build()));
    }

    public String page(String path) throws IOException {
        return send(to(path).build());
    }

    private HttpRequest.Builder to(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(timeout);
    }

    private static String send(HttpRequest request) throws IOException {
        try {
            HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() != 200) throw new IOException(response.statusCode() + " " + response.body());
            return response.body();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IOException(interrupted);
        }
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private static String text(JsonNode base64) {
        return new String(Base64.getDecoder().decode(base64.asText()), StandardCharsets.UTF_8);
    }
}
