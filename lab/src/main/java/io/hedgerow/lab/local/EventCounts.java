package io.hedgerow.lab.local;

import io.hedgerow.spi.MetricsSink;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;

/** Adds up the events that nodes count, and discards their other measurements. */
public final class EventCounts implements MetricsSink {
    private final Map<String, LongAdder> counts = new ConcurrentHashMap<>();

    @Override
    public LongConsumer counter(String name, String... tags) {
        if (!name.equals("hedgerow.events")) return MetricsSink.super.counter(name, tags);
        return adder(tags[List.of(tags).indexOf("event") + 1])::add;
    }

    public long count(String event) {
        return adder(event).sum();
    }

    private LongAdder adder(String event) {
        return counts.computeIfAbsent(event, unused -> new LongAdder());
    }
}
