package io.hedgerow.sim;

import io.hedgerow.spi.MetricsSink;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Keeps what a member reports, across its restarts. A meter's key is its name and tags, separated by spaces. */
public final class Meters implements MetricsSink {
    private static final String EVENTS = "hedgerow.events";

    private final NavigableMap<String, long[]> events = new TreeMap<>();
    private final NavigableMap<String, long[]> totals = new TreeMap<>();
    private final NavigableMap<String, LongSupplier> gauges = new TreeMap<>();
    private final Consumer<String> onEvent;

    Meters(Consumer<String> onEvent) {
        this.onEvent = onEvent;
    }

    /** How often each event, such as {@code quepaxa.fast_path}, has happened. */
    public NavigableMap<String, Long> events() {
        NavigableMap<String, Long> counts = new TreeMap<>();
        events.forEach((event, count) -> counts.put(event, count[0]));
        return counts;
    }

    /** How often one event has happened. */
    public long count(String event) {
        long[] count = events.get(event);
        return count == null ? 0 : count[0];
    }

    /** Every other meter, by key: the sum of a counter, the summed nanoseconds of a timer, the value of a gauge. */
    public NavigableMap<String, Long> values() {
        NavigableMap<String, Long> values = new TreeMap<>();
        totals.forEach((key, total) -> values.put(key, total[0]));
        gauges.forEach((key, gauge) -> values.put(key, gauge.getAsLong()));
        return values;
    }

    @Override
    public LongConsumer counter(String name, String... tags) {
        if (!name.equals(EVENTS)) return timer(name, tags);
        String event = tags[List.of(tags).indexOf("event") + 1];
        long[] count = events.computeIfAbsent(event, key -> new long[1]);
        return amount -> {
            count[0] += amount;
            onEvent.accept(event);
        };
    }

    @Override
    public LongConsumer timer(String name, String... tags) {
        long[] total = totals.computeIfAbsent(key(name, tags), key -> new long[1]);
        return amount -> total[0] += amount;
    }

    @Override
    public void gauge(String name, LongSupplier value, String... tags) {
        gauges.put(key(name, tags), value);
    }

    @Override
    public void remove(String name, String... tags) {
        gauges.remove(key(name, tags));
        totals.remove(key(name, tags));
    }

    private static String key(String name, String... tags) {
        return tags.length == 0 ? name : name + " " + String.join(" ", tags);
    }
}
