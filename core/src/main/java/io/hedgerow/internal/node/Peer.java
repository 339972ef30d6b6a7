package io.hedgerow.internal.node;

import io.hedgerow.internal.wire.Levels;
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

    /** When the last ping that it answered was sent. */
    long answeredPingOf = Long.MIN_VALUE;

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

    /** Whether anything has arrived from it lately, even if it cannot hear this node. */
    boolean isHeard() {
        return links.stream().anyMatch(link -> link.silentTicks < UNREACHABLE_TICKS);
    }

    /** Whether it has said how far it saw this member get, or runs a release that cannot. */
    boolean hasTestified() {
        return links.stream().anyMatch(link -> link.testified || link.level() == Levels.FIRST);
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
