package io.hedgerow.server.dev;

import io.hedgerow.api.Consistency;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.server.Page;
import io.hedgerow.server.Server;
import io.hedgerow.server.StatusPage;
import io.hedgerow.server.StatusReport;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Response;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * What the status page gains in a {@link DevCluster}. Every member's port answers for the whole cluster, so the page
 * outlives the member that served it. All but the report are POSTs, which other sites' pages cannot send.
 */
record DevPages(DevCluster cluster) {
    private static final int LISTED_KEYS = 100;
    private static final int SHOWN_BYTES = 200;

    private interface Fault {
        void apply(String member) throws IOException;
    }

    record Row(String key, String value, long version, long revision) {}

    Map<String, Page> pages() {
        return Map.of(
                "GET /status.json", request -> status(),
                "POST /dev/kill", request -> press(request, cluster::kill),
                "POST /dev/slow", request -> press(request, cluster::slow),
                "POST /dev/revive", request -> press(request, cluster::revive),
                "POST /dev/keys", this::keys,
                "POST /dev/write", request -> write());
    }

    private CompletableFuture<Response> write() {
        long start = System.nanoTime();
        return healthiest()
                .thenCompose(Server::store)
                .thenCompose(store -> store.put("demo/clock", Instant.now().toString()))
                .thenApply(put -> Response.json(200, "{\"millis\":" + (System.nanoTime() - start) / 1e6 + "}"));
    }

    private CompletableFuture<Response> status() {
        Map<String, DevCluster.Condition> conditions = new TreeMap<>();
        DevCluster.MEMBERS.forEach(member -> conditions.put(member, cluster.condition(member)));
        List<CompletableFuture<StatusReport>> reports =
                living().stream().map(Server::status).toList();
        return CompletableFuture.allOf(reports.toArray(CompletableFuture<?>[]::new))
                .handleAsync((done, failure) -> {
                    List<StatusReport> answered = reports.stream()
                            .filter(report -> !report.isCompletedExceptionally())
                            .map(CompletableFuture::join)
                            .toList();
                    Map<String, Object> page = new HashMap<>(Map.of("conditions", conditions));
                    answered.stream().findFirst().ifPresent(first -> page.put("status", first));
                    page.put(
                            "totals",
                            answered.stream().collect(Collectors.toMap(StatusReport::name, StatusReport::totals)));
                    return StatusPage.json(page);
                });
    }

    private CompletableFuture<Response> press(Exchange request, Fault fault) {
        String member = String.join(",", request.parameters("member"));
        if (!DevCluster.MEMBERS.contains(member))
            throw new IllegalArgumentException("the member must be one of " + DevCluster.MEMBERS);
        return CompletableFuture.supplyAsync(() -> {
            try {
                fault.apply(member);
                return Response.text(200, "ok");
            } catch (IOException failure) {
                throw new UncheckedIOException(failure.getMessage(), failure);
            }
        });
    }

    private CompletableFuture<Response> keys(Exchange request) {
        Get get = Get.prefix(String.join("", request.parameters("prefix"))).limitedTo(LISTED_KEYS);
        return healthiest()
                .thenCompose(Server::store)
                .thenCompose(store -> store.execute(get, Consistency.STALE))
                .thenApplyAsync(outcome -> {
                    Get.Result found = (Get.Result) outcome;
                    return StatusPage.json(Map.of(
                            "count",
                            found.count(),
                            "rows",
                            found.entries().stream().map(DevPages::row).toList()));
                });
    }

    private CompletableFuture<Server> healthiest() {
        List<Server> living = living();
        return living.isEmpty()
                ? CompletableFuture.failedFuture(new IOException("every member is dead"))
                : CompletableFuture.completedFuture(living.get(0));
    }

    /** Slow members last. */
    private List<Server> living() {
        return DevCluster.MEMBERS.stream()
                .filter(member -> cluster.condition(member) != DevCluster.Condition.KILLED)
                .sorted(Comparator.comparing(member -> cluster.condition(member) == DevCluster.Condition.SLOW))
                .map(cluster::server)
                .toList();
    }

    private static Row row(KeyValue entry) {
        return new Row(shortened(entry.key()), shortened(entry.value()), entry.version(), entry.modRevision());
    }

    private static String shortened(Bytes text) {
        return text.length() <= SHOWN_BYTES ? text.toString() : Bytes.read(text.asBuffer(), SHOWN_BYTES) + "…";
    }
}
