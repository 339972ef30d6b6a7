package io.hedgerow.internal.node;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Another node of this cluster, while at least one link to it is open. Two arise when both ends dial at once. */
final class Peer {
    /** Silence is counted in ticks, not time, so that a node that was frozen does not blame the others on waking. */
    static final int UNREACHABLE_TICKS = 5;

    final long storageId;
    final String name;
    final String address;
    final String clientAddress;
    final List<Link> links = new ArrayList<>();

    /** What it last said of itself. */
    Hello hello;

    boolean reachable;
    long roundTrip;

    Peer(Hello hello) {
        this.hello = hello;
        storageId = hello.storageId();
        name = hello.name();
        address = hello.address();
        clientAddress = hello.clientAddress();
    }

    /** The link to send on, or null if none works both ways. */
    @Nullable
    Link healthyLink() {
        for (Link link : links) {
            if (link.silentTicks < UNREACHABLE_TICKS && link.hearsMe) return link;
        }
        return null;
    }

    long queuedBytes() {
        return links.stream().mapToLong(Link::queuedBytes).sum();
    }

    /** Falls quickly and rises slowly: a pause at either end lengthens a sample, and nothing shortens one. */
    void sampleRoundTrip(long sample) {
        if (roundTrip == 0 || sample < roundTrip) roundTrip = Math.max(1, sample);
        else roundTrip += Math.min(sample - roundTrip, roundTrip) / 4;
    }
}
