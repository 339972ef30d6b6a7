package io.hedgerow.examples.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Member;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The job queue in real processes. */
@Tag("thorough")
@Timeout(value = 12, unit = TimeUnit.MINUTES)
class JobQueueIT {
    private static final Pattern FINISHED_EVENT = Pattern.compile("Finished\\{\"id\":(\\d+)}");
    private static final Pattern FINISHED_LINE = Pattern.compile("Finished job (\\d+)");

    private static Releases releases;

    @TempDir
    Path dir;

    @BeforeAll
    static void build(@TempDir Path projects) throws IOException {
        releases = Releases.build(projects);
    }

    @Test
    void noJobIsLostOrFinishedTwiceThroughACrashANewMemberAndANewRelease() throws Exception {
        try (Service a = new Service("a", dir);
                Service b = new Service("b", dir);
                Service c = new Service("c", dir);
                Service d = new Service("d", dir)) {
            List<String> founding =
                    Stream.of(a, b, c).map(each -> each.listedIn("founders")).toList();
            List<String> joining =
                    Stream.of(a, b).map(each -> each.listedIn("join")).toList();
            found(a, b, c, founding);
            long later = a.add("later", "later", "P1D").json().asLong();

            try (Load load = new Load(List.of(a, b, c, d))) {
                load.awaitProgress();
                c.process().kill();
                c.process().awaitExit();
                load.awaitProgress();

                try (Client admin = Hedgerow.client(a.adminAddress)
                        .callTimeout(Service.PATIENCE)
                        .start()) {
                    admin.cluster()
                            .add(d.name, d.peerAddress, Member.Role.VOTER)
                            .join();
                }
                d.start(releases.first(), joining).awaitReady();
                load.awaitProgress();

                for (Service next : List.of(c, a, b)) {
                    upgrade(next, founding, load);
                    assertThat(cancel(next, later).status()).isEqualTo(409);
                    assertThat(cancel(next, later).body()).contains("version 2");
                }
                assertThat(d.call("GET", "/jobs/" + later).json().get("status").asText())
                        .isEqualTo("WAITING");
                upgrade(d, joining, load);
                await().atMost(Service.PATIENCE).until(() -> cancel(a, later).status() == 200);
                assertThat(d.call("GET", "/jobs/" + later).json().get("status").asText())
                        .isEqualTo("CANCELLED");

                Map<Long, String> tasks = load.finish();
                for (Service each : List.of(a, b, c, d)) awaitAllDone(each, tasks, later);
                assertEachFinishedOnce(d, tasks.keySet());
                assertThat(idsIn(a.log() + b.log() + c.log() + d.log(), FINISHED_LINE))
                        .isNotEmpty()
                        .doesNotHaveDuplicates();
                assertThat(d.log()).containsPattern(FINISHED_LINE);
                System.out.println(tasks.size() + " jobs were each finished once");
            }
            assertReportsToActuator(a);
            assertExitsWhenRemoved(d, a);
        }
    }

    @Test
    void itServesOnSpringBoot4() throws Exception {
        try (Service solo = new Service("solo", dir)) {
            // In place of the example's three founders.
            Files.writeString(dir.resolve("solo.properties"), """
                    hedgerow.data-dir=data
                    server.address=127.0.0.1
                    management.endpoints.web.exposure.include=health,metrics
                    management.endpoint.health.show-details=always
                    """);
            solo.start(releases.onBoot4(), List.of("--spring.config.name=solo", solo.listedIn("founders")))
                    .awaitReady();

            long id = solo.add("key", "plain", "PT0S").json().asLong();

            awaitAllDone(solo, Map.of(id, "plain"), -1);
            assertThat(solo.add("key", "another", "PT0S").status()).isEqualTo(409);
            assertThat(solo.add("past", "plain", "-PT1S").status()).isEqualTo(400);
            assertThat(solo.call("GET", "/jobs/99").status()).isEqualTo(404);
            assertThat(solo.log()).contains("(v4.");
            assertReportsToActuator(solo);
        }
    }

    /** A founder is up, and says what it waits for, before the last has started. */
    private static void found(Service a, Service b, Service c, List<String> founding) throws Exception {
        a.start(releases.first(), founding);
        b.start(releases.first(), founding);
        a.awaitStatus("/actuator/health/liveness", 200);
        assertThat(a.call("GET", "/actuator/health/readiness").status()).isEqualTo(503);
        assertThat(a.call("GET", "/actuator/health").body()).contains("\"hedgerow\":{\"status\":\"DOWN\"", "problems");
        c.start(releases.first(), founding);
        for (Service each : List.of(a, b, c)) each.awaitReady();
        assertThat(a.log()).contains("(v3.3.");
        assertReportsToActuator(a);
    }

    private static void upgrade(Service service, List<String> settings, Load load) throws Exception {
        if (service.process().isAlive()) service.stop();
        service.start(releases.second(), settings).awaitReady();
        load.awaitProgress();
    }

    /** Asks until there is a definite answer. */
    private static Service.Reply cancel(Service service, long id) {
        return await().atMost(Service.PATIENCE)
                .until(() -> service.call("DELETE", "/jobs/" + id), reply -> reply.status() != 503);
    }

    private static void awaitAllDone(Service service, Map<Long, String> tasks, long exceptId) {
        await().atMost(Service.PATIENCE)
                .pollInterval(Duration.ofMillis(500))
                .pollDelay(Duration.ZERO)
                .untilAsserted(() -> {
                    Map<Long, String> done = new HashMap<>();
                    for (JsonNode job : service.call("GET", "/jobs").json()) {
                        if (job.get("id").asLong() == exceptId) continue;
                        String task = job.get("task").asText();
                        assertThat(job.get("status").asText()).as(job::toString).isEqualTo("DONE");
                        assertThat(job.get("attempt").asInt()).isGreaterThanOrEqualTo(task.startsWith("flaky") ? 2 : 1);
                        done.put(job.get("id").asLong(), task);
                    }
                    assertThat(done).isEqualTo(tasks);
                });
    }

    private static void assertEachFinishedOnce(Service service, Set<Long> ids) throws IOException {
        List<Long> finished = new CopyOnWriteArrayList<>();
        try (Client client = Hedgerow.client(service.adminAddress)
                .callTimeout(Service.PATIENCE)
                .start()) {
            client.group("jobs")
                    .join()
                    .subscribe(
                            1,
                            published -> finished.addAll(
                                    idsIn(new String(published.event(), StandardCharsets.UTF_8), FINISHED_EVENT)));
            await().atMost(Service.PATIENCE).until(() -> finished.containsAll(ids));
        }
        assertThat(finished).containsExactlyInAnyOrderElementsOf(ids);
    }

    private static void assertReportsToActuator(Service service) {
        await().atMost(Service.PATIENCE).untilAsserted(() -> {
            JsonNode health = service.call("GET", "/actuator/health").json().at("/components/hedgerow");
            assertThat(health.at("/details/member").asText()).isEqualTo(service.name);
            JsonNode logBytes =
                    service.call("GET", "/actuator/metrics/hedgerow.log.bytes").json();
            assertThat(logBytes.at("/measurements/0/value").asLong()).isPositive();
        });
    }

    private static void assertExitsWhenRemoved(Service removed, Service other) throws IOException {
        try (Client admin = Hedgerow.client(other.adminAddress)
                .findMembers(false)
                .callTimeout(Service.PATIENCE)
                .start()) {
            admin.cluster().remove(removed.name).join();
        }
        assertThat(removed.process().awaitExit()).isEqualTo(1);
        assertThat(removed.log()).contains("has stopped itself");
    }

    private static List<Long> idsIn(String text, Pattern pattern) {
        return pattern.matcher(text)
                .results()
                .map(match -> Long.valueOf(match.group(1)))
                .toList();
    }
}
