package io.hedgerow.internal.link;

import io.hedgerow.spi.MetricsSink;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Measurements of each other member, tagged with its name, so that a slow one can be told from the rest. They are
 * updated on the loop.
 */
public final class PeerGauges {
    private final MetricsSink sink;
    private final String ownName;
    private final Map<String, MemberMeters> byName = new ConcurrentSkipListMap<>();

    public PeerGauges(MetricsSink sink, String ownName) {
        this.sink = sink;
        this.ownName = ownName;
    }

    MemberMeters of(String member) {
        return byName.computeIfAbsent(member, name -> new MemberMeters(sink, name));
    }

    /** Keeps meters for the members that are listed or connected, and for no others. Called once for each round of pings. */
    void tick(Set<String> listed, Collection<Peer> connected) {
        for (String name : listed) {
            if (name.equals(ownName)) continue;
            MemberMeters meters = of(name);
            if (meters.reachable.get() == 0) meters.unsent.accept(1);
        }
        for (String name : List.copyOf(byName.keySet())) {
            if (listed.contains(name) || connected.stream().anyMatch(peer -> peer.name.equals(name))) continue;
            of(name).remove();
            byName.remove(name);
        }
    }

    /** For any thread. */
    public boolean isReachable(String member) {
        MemberMeters meters = byName.get(member);
        return meters != null && meters.reachable.get() != 0;
    }

    /** For any thread. */
    public Duration roundTrip(String member) {
        MemberMeters meters = byName.get(member);
        return Duration.ofNanos(meters == null ? 0 : meters.roundTrip.get());
    }
}
