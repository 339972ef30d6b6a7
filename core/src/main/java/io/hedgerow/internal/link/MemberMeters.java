package io.hedgerow.internal.link;

import io.hedgerow.spi.MetricsSink;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** The measurements of one other member. They are updated on the loop, and any thread may read them. */
final class MemberMeters {
    final AtomicLong reachable;
    final AtomicLong roundTrip;
    final AtomicLong syncNanos;
    final AtomicLong queuedBytes;
    final AtomicLong lagSlots;
    final LongConsumer pingTime;
    final LongConsumer sentBytes;
    final LongConsumer receivedBytes;
    final LongConsumer unsent;

    private final MetricsSink sink;
    private final String[] tags;
    private final List<String> names = new ArrayList<>();

    MemberMeters(MetricsSink sink, String member) {
        this.sink = sink;
        tags = new String[] {"member", member};
        reachable = gauge("hedgerow.peer.reachable");
        roundTrip = gauge("hedgerow.peer.round_trip.nanos");
        syncNanos = gauge("hedgerow.peer.sync.nanos");
        queuedBytes = gauge("hedgerow.peer.queued.bytes");
        lagSlots = gauge("hedgerow.peer.lag.slots");
        pingTime = sink.timer(noted("hedgerow.peer.ping"), tags);
        sentBytes = sink.counter(noted("hedgerow.peer.sent.bytes"), tags);
        receivedBytes = sink.counter(noted("hedgerow.peer.received.bytes"), tags);
        unsent = sink.counter(noted("hedgerow.peer.unsent"), tags);
    }

    void remove() {
        for (String name : names) sink.remove(name, tags);
    }

    private AtomicLong gauge(String name) {
        AtomicLong value = new AtomicLong();
        sink.gauge(noted(name), value::get, tags);
        return value;
    }

    private String noted(String name) {
        names.add(name);
        return name;
    }
}
