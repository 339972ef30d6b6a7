package io.hedgerow.server.metrics;

import io.hedgerow.micrometer.MicrometerSink;
import io.hedgerow.spi.MetricsSink;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Passes the node's meters to a registry, keeps histograms of its steps and pings, and lets both be read. */
final class NodeMeters implements MetricsSink {
    private static final String STEP = "hedgerow.step";
    private static final String PING = "hedgerow.peer.ping";

    private final MeterRegistry registry;
    private final MetricsSink sink;
    private final Map<String, Durations> steps = new ConcurrentHashMap<>();
    private final Map<String, Durations> pings = new ConcurrentHashMap<>();

    NodeMeters(MeterRegistry registry) {
        this.registry = registry;
        sink = new MicrometerSink(registry);
    }

    @Override
    public LongConsumer counter(String name, String... tags) {
        return sink.counter(name, tags);
    }

    @Override
    public LongConsumer timer(String name, String... tags) {
        LongConsumer timer = sink.timer(name, tags);
        if (!name.equals(STEP) && !name.equals(PING)) return timer;
        Durations histogram = (name.equals(STEP) ? steps : pings).computeIfAbsent(tags[1], tag -> new Durations());
        return timer.andThen(histogram::record);
    }

    @Override
    public void gauge(String name, LongSupplier value, String... tags) {
        sink.gauge(name, value, tags);
    }

    @Override
    public void remove(String name, String... tags) {
        sink.remove(name, tags);
        if (name.equals(PING)) pings.remove(tags[1]);
    }

    Map<String, Durations> steps() {
        return steps;
    }

    Optional<Durations> pingsOf(String member) {
        return Optional.ofNullable(pings.get(member));
    }

    long count(String name, String... tags) {
        Counter counter = registry.find(name).tags(tags).counter();
        return counter == null ? 0 : (long) counter.count();
    }

    long value(String name) {
        Gauge gauge = registry.find(name).gauge();
        return gauge == null ? 0 : (long) gauge.value();
    }
}
