package io.hedgerow.internal.link;

import io.hedgerow.spi.MetricsSink;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Measurements of each other member, tagged with its name, so that a slow one can be told from the rest. They are
 * updated on the loop.
 */
public final class PeerGauges {
    private static final String REACHABLE = "hedgerow.peer.reachable";
    private static final String ROUND_TRIP = "hedgerow.peer.round_trip.nanos";

    private final MetricsSink sink;
    private final Map<String, AtomicLong> values = new ConcurrentHashMap<>();

    public PeerGauges(MetricsSink sink) {
        this.sink = sink;
    }

    void update(Peer peer) {
        set(REACHABLE, peer, peer.reachable ? 1 : 0);
    }

    void update(Peer peer, long syncNanos, long queuedBytes) {
        set(ROUND_TRIP, peer, peer.roundTrip);
        set("hedgerow.peer.sync.nanos", peer, syncNanos);
        set("hedgerow.peer.queued.bytes", peer, queuedBytes);
    }

    public void updateLag(Peer peer, long slots) {
        set("hedgerow.peer.lag.slots", peer, slots);
    }

    /** For any thread. */
    public boolean isReachable(String member) {
        return get(REACHABLE, member) != 0;
    }

    /** For any thread. */
    public Duration roundTrip(String member) {
        return Duration.ofNanos(get(ROUND_TRIP, member));
    }

    private long get(String name, String member) {
        AtomicLong gauge = values.get(name + ' ' + member);
        return gauge == null ? 0 : gauge.get();
    }

    private void set(String name, Peer peer, long value) {
        values.computeIfAbsent(name + ' ' + peer.name, key -> {
                    AtomicLong gauge = new AtomicLong();
                    sink.gauge(name, gauge::get, "member", peer.name);
                    return gauge;
                })
                .set(value);
    }
}
