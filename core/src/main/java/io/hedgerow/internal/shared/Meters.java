package io.hedgerow.internal.shared;

import io.hedgerow.spi.MetricsSink;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/** The node's measurements. Each step of a command's way has a timer, so that a slow one can be named. */
public final class Meters {
    private final MetricsSink sink;
    private final Map<String, LongConsumer> events = new HashMap<>();
    public final LongConsumer orderTime;
    public final LongConsumer syncTime;
    public final LongConsumer applyTime;
    public final LongConsumer snapshotTime;
    public final LongConsumer applied;
    public final LongConsumer overloaded;

    public Meters(MetricsSink sink) {
        this.sink = sink;
        orderTime = sink.timer("hedgerow.step", "step", "order");
        syncTime = sink.timer("hedgerow.step", "step", "sync");
        applyTime = sink.timer("hedgerow.step", "step", "apply");
        snapshotTime = sink.timer("hedgerow.step", "step", "snapshot");
        applied = sink.counter("hedgerow.commands.applied");
        overloaded = sink.counter("hedgerow.calls.overloaded");
    }

    /** Counts an event. Called on the loop. */
    public void count(String event) {
        LongConsumer counter = events.get(event);
        if (counter == null) {
            counter = sink.counter("hedgerow.events", "event", event);
            events.put(event, counter);
        }
        counter.accept(1);
    }
}
