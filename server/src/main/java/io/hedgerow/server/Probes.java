package io.hedgerow.server;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.server.etcd.Backend;
import io.hedgerow.server.etcd.Background;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Response;
import io.hedgerow.server.memory.Memory;
import io.hedgerow.server.rpc.Json;
import io.hedgerow.spi.MetricsSink;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** The pages that machines read: the version, the health checks and the metrics. */
record Probes(Supplier<CompletableFuture<Backend>> backend, PrometheusMeterRegistry meters, Memory memory) {
    private static final String VERSION = "{\"etcdserver\":\"" + Backend.ETCD_VERSION + "\",\"etcdcluster\":\"3.5.0\"}";
    private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";
    private static final long HEALTH_TIMEOUT_SECONDS = 3;
    private static final Executor SCRAPING = Background.thread("hedgerow-metrics");

    Map<String, Page> pages() {
        return Map.of(
                "GET /version", request -> CompletableFuture.completedFuture(Response.json(200, VERSION)),
                "GET /metrics", request -> CompletableFuture.supplyAsync(this::metrics, SCRAPING),
                "GET /livez", request -> live(),
                "GET /livez/serializable_read", request -> live(),
                "GET /readyz", request -> ready(Consistency.LINEARIZABLE),
                "GET /readyz/linearizable_read", request -> ready(Consistency.LINEARIZABLE),
                "GET /readyz/serializable_read", request -> ready(Consistency.STALE),
                "GET /health", this::health);
    }

    static void measure(Backend backend, MetricsSink metrics) {
        KeyValueStore store = backend.store();
        metrics.gauge("hedgerow.store.revision", () -> store.localSummary().revision());
        metrics.gauge(
                "hedgerow.store.compacted.revision", () -> store.localSummary().compactedRevision());
        metrics.gauge("hedgerow.store.keys", () -> store.localSummary().keyCount());
        metrics.gauge("hedgerow.store.bytes", () -> store.localSummary().bytes());
        metrics.gauge("hedgerow.store.quota.bytes", store::quota);
        metrics.gauge("hedgerow.store.alarm", () -> store.localSummary().alarm() == 0 ? 0 : 1);
    }

    /** An {@link Error} is thrown on, to stop the server. */
    static String explain(Throwable failure) {
        Throwable cause = failure instanceof CompletionException
                ? Objects.requireNonNullElse(failure.getCause(), failure)
                : failure;
        if (cause instanceof Error fatal) throw fatal;
        if (cause instanceof TimeoutException) return "this member is still starting, or cannot reach a majority";
        return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    }

    private Response metrics() {
        return new Response(200, PROMETHEUS_TEXT, meters.scrape().getBytes(StandardCharsets.UTF_8));
    }

    /** Waiting for others or catching up is no reason for a restart, which is what a failure here asks for. */
    private CompletableFuture<Response> live() {
        CompletableFuture<Backend> opened = backend.get();
        if (!opened.isDone()) return CompletableFuture.completedFuture(Response.text(200, "ok"));
        return opened.thenCompose(member -> member.group().status())
                .thenApply(group -> group.state() == GroupStatus.State.HALTED
                        ? Response.text(503, group.detail())
                        : Response.text(200, "ok"));
    }

    private CompletableFuture<Response> ready(Consistency consistency) {
        return reach(consistency).thenApply(reached -> Response.text(200, "ok"));
    }

    private CompletableFuture<Response> health(Exchange request) {
        boolean alone = request.parameters("serializable").contains("true");
        boolean mindAlarm = !request.parameters("exclude").contains("NOSPACE");
        return reach(alone ? Consistency.STALE : Consistency.LINEARIZABLE)
                .thenApply(member -> mindAlarm && member.store().localSummary().alarm() != 0 ? "ALARM NOSPACE" : "")
                .exceptionally(Probes::explain)
                .thenApply(trouble -> Response.json(
                        trouble.isEmpty() ? 200 : 503,
                        "{\"health\":\"" + trouble.isEmpty() + "\",\"reason\":" + Json.quote(trouble) + "}"));
    }

    private CompletableFuture<Backend> reach(Consistency consistency) {
        if (memory.isShort())
            return CompletableFuture.failedFuture(new IllegalStateException("this member's heap is nearly full"));
        return backend.get()
                .thenCompose(member -> member.group().barrier(consistency).thenApply(position -> member))
                .orTimeout(HEALTH_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    }
}
