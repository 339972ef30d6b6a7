package io.hedgerow.server.metrics;

import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.server.etcd.Background;
import io.hedgerow.server.http.Response;
import io.hedgerow.spi.MetricsSink;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One server's metrics, through all the runs of its node. Thread-safe. */
public final class Metrics implements AutoCloseable {
    private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";
    private static final Executor SCRAPING = Background.thread("hedgerow-metrics");

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final NodeMeters meters = new NodeMeters(registry);
    private final CallMetrics calls = new CallMetrics();

    public Metrics() {
        registry.config().meterFilter(new HelpTexts());
    }

    public MetricsSink sink() {
        return meters;
    }

    public MeterRegistry registry() {
        return registry;
    }

    public CallMetrics calls() {
        return calls;
    }

    public void measure(KeyValueStore store) {
        meters.gauge("hedgerow.store.revision", () -> store.localSummary().revision());
        meters.gauge(
                "hedgerow.store.compacted.revision", () -> store.localSummary().compactedRevision());
        meters.gauge("hedgerow.store.keys", () -> store.localSummary().keyCount());
        meters.gauge("hedgerow.store.bytes", () -> store.localSummary().bytes());
        meters.gauge("hedgerow.store.quota.bytes", store::quota);
        meters.gauge("hedgerow.store.alarm", () -> store.localSummary().alarm() == 0 ? 0 : 1);
    }

    /** The page. The member is null while it is starting, stopped or stuck. */
    public CompletableFuture<Response> scrape(@Nullable MemberView member) {
        return CompletableFuture.supplyAsync(() -> render(member), SCRAPING);
    }

    private Response render(@Nullable MemberView member) {
        Families families = new Families();
        new MemberMetrics(meters, families).report(member);
        calls.report(member == null ? List.of() : member.api().methods(), families);
        return page(families);
    }

    /** The page of a witness. It has none of etcd's metrics, whose alerts would take it for a member without a leader. */
    public CompletableFuture<Response> scrapeWitness() {
        Families families = new Families();
        families.gauge("hedgerow_server_is_witness", "1 on a witness.").add(1);
        return CompletableFuture.supplyAsync(() -> page(families), SCRAPING);
    }

    private Response page(Families families) {
        return new Response(
                200,
                PROMETHEUS_TEXT,
                Scrape.text(registry.getPrometheusRegistry().scrape(), families));
    }

    @Override
    public void close() {
        registry.close();
    }
}
