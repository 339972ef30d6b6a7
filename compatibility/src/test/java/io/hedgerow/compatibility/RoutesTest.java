package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server's routes and metrics. */
class RoutesTest {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static SoloServer server;

    @BeforeAll
    static void start(@TempDir Path dir) throws Exception {
        server = new SoloServer(dir);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    /** A call is sent no JSON, so that it is refused for that and does nothing. */
    @Test
    void everyReleasedRouteIsServed() throws Exception {
        assertThat(send("POST /v3/kv/nothing").statusCode()).isEqualTo(404);
        Baseline routes = Baseline.named("routes", RoutesTest::pathOf);
        List<String> served = new ArrayList<>();
        for (String route : routes.lines()) {
            if (send(route).statusCode() == (route.startsWith("GET") ? 200 : 400)) served.add(route);
        }
        routes.check(served);
    }

    @Test
    void everyReleasedMetricIsReported() throws Exception {
        List<String> reported = send("GET /metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith("# TYPE "))
                .map(line -> line.substring("# TYPE ".length()))
                .toList();
        Baseline.writeCandidates("metrics", reported);
        Baseline.named("metrics", line -> line.substring(0, line.indexOf(' '))).check(reported);
    }

    private static String pathOf(String route) {
        return route.substring(route.indexOf(' ') + 1);
    }

    private static HttpResponse<String> send(String route) throws IOException, InterruptedException {
        String[] parts = route.split(" ");
        HttpRequest request = HttpRequest.newBuilder(URI.create(server.url + parts[1]))
                .method(parts[0], HttpRequest.BodyPublishers.ofString(parts[0].equals("GET") ? "" : "no JSON"))
                .timeout(Duration.ofMinutes(1))
                .build();
        return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    }
}
