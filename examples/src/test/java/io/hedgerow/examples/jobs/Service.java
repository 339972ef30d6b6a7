package io.hedgerow.examples.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** One member of the job queue, through all the processes that run it. */
final class Service implements AutoCloseable {
    static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmn64m");
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    final String name;
    final String peerAddress = "127.0.0.1:" + FreePorts.next();
    final String adminAddress = "127.0.0.1:" + FreePorts.next();
    private final int httpPort = FreePorts.next();
    private final Path dir;
    private final List<Program> runs = new ArrayList<>();

    /** A status of 0 means that no answer came. */
    record Reply(int status, String body) {
        JsonNode json() throws IOException {
            assertThat(status).as(body).isEqualTo(200);
            return JSON.readTree(body);
        }
    }

    Service(String name, Path dir) {
        this.name = name;
        this.dir = dir;
    }

    /** The setting that lists this member under {@code founders} or {@code join}. */
    String listedIn(String property) {
        return "--hedgerow." + property + "." + name + "=" + peerAddress;
    }

    Service start(Path jar, List<String> settings) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(QUICK_START);
        command.addAll(List.of(
                "-Xmx256m",
                "-jar",
                jar.toString(),
                "--server.port=" + httpPort,
                "--hedgerow.name=" + name,
                "--hedgerow.listen=" + peerAddress,
                "--hedgerow.admin.listen=" + adminAddress));
        command.addAll(settings);
        runs.add(Program.start(dir, command));
        return this;
    }

    Program process() {
        return runs.get(runs.size() - 1);
    }

    void awaitStatus(String path, int status) {
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(250))
                .failFast(() ->
                        assertThat(process().isAlive()).as(process()::toString).isTrue())
                .untilAsserted(() -> assertThat(call("GET", path).status)
                        .as(process()::toString)
                        .isEqualTo(status));
    }

    void awaitReady() {
        awaitStatus("/actuator/health/readiness", 200);
    }

    void stop() {
        process().signal("TERM");
        process().awaitExit();
    }

    Reply call(String method, String path, String... headers) throws InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + httpPort + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .timeout(Duration.ofSeconds(30));
        if (headers.length > 0) request.headers(headers);
        try {
            HttpResponse<String> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
            return new Reply(response.statusCode(), response.body());
        } catch (IOException e) {
            return new Reply(0, e.toString());
        }
    }

    Reply add(String key, String task, String delay) throws InterruptedException {
        return call("POST", "/jobs?task=" + task + "&delay=" + delay, "Idempotency-Key", key);
    }

    /** What all its processes have printed. */
    String log() {
        return runs.stream().map(Program::output).collect(Collectors.joining());
    }

    @Override
    public void close() {
        runs.forEach(Program::close);
    }
}
