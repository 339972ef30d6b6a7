package io.hedgerow.server;

import io.hedgerow.server.config.ServerConfig;
import io.hedgerow.server.config.Settings;
import io.hedgerow.testing.FreePorts;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A cluster of one server in this JVM, and clients of it. */
final class Solo implements AutoCloseable {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final int port = FreePorts.next();
    final Server server;
    final Grpc grpc = new Grpc(port);

    /** Starts it, with more settings as keys and values in turn. */
    Solo(Path dir, String... settings) throws Exception {
        server = start(dir, "http", port, settings);
        server.ready().get(60, TimeUnit.SECONDS);
    }

    static Server start(Path dir, String scheme, int port, String... settings) throws IOException {
        Map<String, String> flags = new HashMap<>(Map.of(
                "data-dir",
                dir.resolve("data" + port).toString(),
                "listen-client-urls",
                scheme + "://127.0.0.1:" + port,
                "listen-peer-urls",
                "http://127.0.0.1:" + FreePorts.next()));
        for (int index = 0; index < settings.length; index += 2) flags.put(settings[index], settings[index + 1]);
        return Server.start(ServerConfig.read(Settings.of(flags, Map.of())), Map.of());
    }

    String url() {
        return "http://127.0.0.1:" + port;
    }

    /** The response's status, a space, and its body. */
    String get(String path) throws Exception {
        return send(HttpRequest.newBuilder(URI.create(url() + path)));
    }

    String post(String path, String body) throws Exception {
        return send(HttpRequest.newBuilder(URI.create(url() + path)).POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    static String send(HttpRequest.Builder request) throws Exception {
        HttpResponse<String> response =
                HTTP.send(request.timeout(Duration.ofSeconds(60)).build(), HttpResponse.BodyHandlers.ofString());
        return response.statusCode() + " " + response.body();
    }

    @Override
    public void close() {
        grpc.close();
        server.close();
    }
}
