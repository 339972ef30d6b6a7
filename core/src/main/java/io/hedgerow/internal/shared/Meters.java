package io.hedgerow.internal.shared;

import io.hedgerow.spi.MetricsSink;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;

/** The node's measurements. Each step of a command's way has a timer, so that a slow one can be named. Thread-safe. */
public final class Meters {
    private final MetricsSink sink;
    private final Map<String, LongConsumer> events = new ConcurrentHashMap<>();
    private final Map<String, AtomicLong> halted = new ConcurrentHashMap<>();

    public final LongConsumer orderTime;
    public final LongConsumer syncTime;
    public final LongConsumer applyTime;
    public final LongConsumer snapshotTime;
    public final LongConsumer applied;
    public final LongConsumer failed;
    public final LongAdder pending = new LongAdder();
    public final LongConsumer leaderChanges;
    public final LongConsumer overloaded;
    public final LongConsumer batches;
    public final LongConsumer records;
    public final LongConsumer messages;
    public final LongConsumer steps;

    public Meters(MetricsSink sink) {
        this.sink = sink;
        orderTime = sink.timer("hedgerow.step", "step", "order");
        syncTime = sink.timer("hedgerow.step", "step", "sync");
        applyTime = sink.timer("hedgerow.step", "step", "apply");
        snapshotTime = sink.timer("hedgerow.step", "step", "snapshot");
        applied = sink.counter("hedgerow.commands.applied");
        failed = sink.counter("hedgerow.commands.failed");
        sink.gauge("hedgerow.commands.pending", pending::sum);
        leaderChanges = sink.counter("hedgerow.leader.changes");
        overloaded = sink.counter("hedgerow.calls.overloaded");
        batches = sink.counter("hedgerow.work", "unit", "batches");
        records = sink.counter("hedgerow.work", "unit", "records");
        messages = sink.counter("hedgerow.work", "unit", "messages");
        steps = sink.counter("hedgerow.work", "unit", "steps");
    }

    /** A group gets its gauge when it first halts, since a node may have ten thousand that never do. */
    public void showHalted(String group, boolean isHalted) {
        if (!isHalted && !halted.containsKey(group)) return;
        halted.computeIfAbsent(group, name -> {
                    AtomicLong gauge = new AtomicLong();
                    sink.gauge("hedgerow.group.halted", gauge::get, "group", name);
                    return gauge;
                })
                .set(isHalted ? 1 : 0);
    }

    public void count(String event) {
        LongConsumer counter = events.get(event);
        if (counter == null)
            counter = events.computeIfAbsent(event, name -> sink.counter("hedgerow.events", "event", name));
        counter.accept(1);
    }
}
