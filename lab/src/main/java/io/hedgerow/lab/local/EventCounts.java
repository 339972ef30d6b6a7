package io.hedgerow.lab.local;

import io.hedgerow.spi.MetricsSink;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;

/** Adds up the events and the units of work that nodes count, and discards their other measurements. */
public final class EventCounts implements MetricsSink {
    private final Map<String, LongAdder> counts = new ConcurrentHashMap<>();

    @Override
    public LongConsumer counter(String name, String... tags) {
        boolean kept = name.equals("hedgerow.events") || name.equals("hedgerow.work");
        return kept ? adder(tags[1])::add : MetricsSink.super.counter(name, tags);
    }

    public long count(String event) {
        return adder(event).sum();
    }

    public Map<String, Long> all() {
        Map<String, Long> sums = new TreeMap<>();
        counts.forEach((event, adder) -> sums.put(event, adder.sum()));
        return sums;
    }

    private LongAdder adder(String event) {
        return counts.computeIfAbsent(event, unused -> new LongAdder());
    }
}
