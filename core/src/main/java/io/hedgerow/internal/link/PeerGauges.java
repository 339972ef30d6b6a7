package io.hedgerow.internal.link;

import io.hedgerow.spi.MetricsSink;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Measurements of each other member, tagged with its name, so that a slow one can be told from the rest. They are
 * updated on the loop.
 */
public final class PeerGauges {
    private final MetricsSink sink;
    private final String ownName;
    private final Map<String, MemberMeters> byName = new ConcurrentSkipListMap<>();
    private Set<String> listedNames = Set.of();
    private MemberMeters[] listed = {};
    private boolean mayHaveUnused;

    public PeerGauges(MetricsSink sink, String ownName) {
        this.sink = sink;
        this.ownName = ownName;
    }

    /** The meters of a member that has connected. They are kept until it has {@linkplain #disconnected gone}. */
    MemberMeters of(String member) {
        return byName.computeIfAbsent(member, name -> new MemberMeters(sink, name));
    }

    void disconnected() {
        mayHaveUnused = true;
    }

    /** Keeps meters for the members that are listed or connected, and for no others. Called once for each round of pings. */
    @SuppressWarnings("ReferenceEquality") // the set is replaced when it changes
    void tick(Set<String> names, Collection<Peer> connected) {
        if (names != listedNames) {
            listedNames = names;
            listed = names.stream()
                    .filter(name -> !name.equals(ownName))
                    .map(this::of)
                    .toArray(MemberMeters[]::new);
            mayHaveUnused = true;
        }
        for (MemberMeters meters : listed) {
            if (meters.reachable.get() == 0) meters.unsent.accept(1);
        }
        if (mayHaveUnused) removeUnused(connected);
    }

    private void removeUnused(Collection<Peer> connected) {
        mayHaveUnused = false;
        Set<String> unused = new TreeSet<>(byName.keySet());
        unused.removeAll(listedNames);
        for (Peer peer : connected) unused.remove(peer.name);
        for (String name : unused) {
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
