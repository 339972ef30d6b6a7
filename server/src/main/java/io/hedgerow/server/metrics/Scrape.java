package io.hedgerow.server.metrics;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmBufferPoolMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmRuntimeInfoMetric;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Adds the process and the JVM to a scrape, and prints it. A server that is never scraped loads none of this. */
final class Scrape {
    private static final PrometheusRegistry PROCESS = new PrometheusRegistry();

    static {
        // Only those that do their work when asked: none listens to the collector or stops the JVM.
        ProcessMetrics.builder().register(PROCESS);
        JvmMemoryMetrics.builder().register(PROCESS);
        JvmBufferPoolMetrics.builder().register(PROCESS);
        JvmGarbageCollectorMetrics.builder().register(PROCESS);
        JvmRuntimeInfoMetric.builder().register(PROCESS);
    }

    private Scrape() {}

    static byte[] text(MetricSnapshots meters, Families families) {
        families.gauge("jvm_threads_current", "The JVM's live threads.")
                .add(ManagementFactory.getThreadMXBean().getThreadCount());
        List<MetricSnapshot> all = new ArrayList<>(families.build());
        meters.forEach(all::add);
        PROCESS.scrape().forEach(all::add);
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, new MetricSnapshots(all));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return text.toByteArray();
    }
}
