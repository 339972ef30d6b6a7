package io.hedgerow.lab.failover;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.lab.local.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One member's JSON gateway. Nothing is retried. */
record Endpoint(int port) {
    /** Longer than either server takes to give up on a write. */
    static final Duration PATIENCE = Duration.ofSeconds(10);

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .executor(Runnable::run)
            .build();

    /** What a member's Status says: its own id, and the leader's, which is empty if it knows none. */
    record Status(String self, String leader) {}

    CompletableFuture<?> put(long key) {
        String bytes = Base64.getEncoder()
                .encodeToString(ByteBuffer.allocate(Long.BYTES).putLong(key).array());
        return call("kv/put", Map.of("key", bytes, "value", bytes));
    }

    CompletableFuture<Status> status() {
        return call("maintenance/status", Map.of()).thenApply(body -> {
            try {
                JsonNode status = JSON.readTree(body);
                return new Status(
                        status.at("/header/member_id").asText(),
                        status.path("leader").asText());
            } catch (JsonProcessingException notJson) {
                throw new UncheckedIOException(notJson);
            }
        });
    }

    CompletableFuture<?> moveLeaderTo(String id) {
        return call("maintenance/transfer-leadership", Map.of("targetID", id));
    }

    private CompletableFuture<String> call(String method, Map<String, String> fields) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url(port) + "/v3/" + method))
                .timeout(PATIENCE)
                .POST(HttpRequest.BodyPublishers.ofString(
                        JSON.valueToTree(fields).toString()))
                .build();
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).thenApply(response -> {
            if (response.statusCode() == HttpURLConnection.HTTP_OK) return response.body();
            throw new UncheckedIOException(new IOException(method + " failed: " + response.body()));
        });
    }

    static String url(int port) {
        return "http://" + Loopback.HOST + ":" + port;
    }
}
