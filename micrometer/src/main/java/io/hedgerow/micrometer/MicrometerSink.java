package io.hedgerow.micrometer;

import io.hedgerow.spi.MetricsSink;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Puts a node's meters in a registry: {@code Hedgerow.node("a").metrics(new MicrometerSink(registry))}. */
public final class MicrometerSink implements MetricsSink {
    private final MeterRegistry registry;
    private final Tags common;

    /**
     * Reports to a registry.
     *
     * @param commonTags keys and values in turn, added to every meter; they tell apart nodes that share a registry
     */
    public MicrometerSink(MeterRegistry registry, String... commonTags) {
        this.registry = registry;
        common = Tags.of(commonTags);
    }

    @Override
    public LongConsumer counter(String name, String... tags) {
        Counter counter = registry.counter(name, withCommon(tags));
        return amount -> counter.increment((double) amount);
    }

    @Override
    public LongConsumer timer(String name, String... tags) {
        Timer timer = registry.timer(name, withCommon(tags));
        return nanos -> timer.record(nanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public void gauge(String name, LongSupplier value, String... tags) {
        // A registry keeps the first gauge of a name, which would go on reading a node that has been closed.
        remove(name, tags);
        Gauge.builder(name, value::getAsLong).tags(withCommon(tags)).register(registry);
    }

    @Override
    public void remove(String name, String... tags) {
        Iterable<Tag> all = withCommon(tags);
        registry.find(name).tags(all).meters().stream()
                .filter(meter -> Tags.of(meter.getId().getTags()).equals(Tags.of(all)))
                .forEach(registry::remove);
    }

    /** Not typed as {@link Tags}, for which the compiler would pick overloads that older Micrometers lack. */
    private Iterable<Tag> withCommon(String... tags) {
        return common.and(tags);
    }
}
