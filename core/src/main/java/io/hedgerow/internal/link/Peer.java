package io.hedgerow.internal.link;

import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shared.ClusterClock;
import io.hedgerow.internal.wire.Levels;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Another node of this cluster, while at least one link to it is open. There are two links when both ends dial at once.
 * It belongs to the loop.
 */
public final class Peer {
    /** A ping waits for several turns and for the scheduler, so a late loop can lengthen it by far more than one turn. */
    private static final int LATENESS_MARGIN = 16;

    private static final int SAMPLES_TO_RISE = 3;

    final long storageId;
    final String name;
    final String address;
    final String clientAddress;
    final MemberMeters meters;
    final List<Link> links = new ArrayList<>();

    /** What it last said of itself. */
    Hello hello;

    boolean reachable;
    long roundTrip;

    /** Its time of day when it last pinged, as an offset. The ping's way makes that a little early, and never late. */
    long clockOffset = ClusterClock.UNKNOWN;

    private int longerSamples;
    private long leastOfLonger;
    private long countedAt;

    /** When the last ping that it answered was sent. */
    long answeredPingOf = Long.MIN_VALUE;

    Peer(Hello hello, MemberMeters meters) {
        this.hello = hello;
        this.meters = meters;
        storageId = hello.storageId();
        name = hello.name();
        address = hello.address();
        clientAddress = hello.clientAddress();
    }

    public long storageId() {
        return storageId;
    }

    public String name() {
        return name;
    }

    public String address() {
        return address;
    }

    public Hello hello() {
        return hello;
    }

    public boolean isReachable() {
        return reachable;
    }

    /** Whether it has answered a ping that was sent at this time or later. */
    public boolean hasAnsweredSince(long nanoTime) {
        return answeredPingOf >= nanoTime;
    }

    public void showLag(long slots) {
        meters.lagSlots.set(slots);
    }

    /** Tells it that it has no place in the cluster and must stop, and hangs up. */
    public void dismiss(String why) {
        for (Link link : List.copyOf(links)) link.dismiss(why);
    }

    /** The link to send on, or null if none works both ways. */
    @Nullable
    Link healthyLink() {
        for (Link link : links) {
            if (link.silentTicks < Ticks.UNTIL_UNREACHABLE && link.hearsMe) return link;
        }
        return null;
    }

    /** Whether anything has arrived from it lately, even if it cannot hear this node. */
    boolean isHeard() {
        return links.stream().anyMatch(link -> link.silentTicks < Ticks.UNTIL_UNREACHABLE);
    }

    /** Whether it has said how far it saw this member get, or runs a release that cannot. */
    boolean hasRecalled() {
        return links.stream().anyMatch(link -> link.recalled || link.level() == Levels.FIRST);
    }

    long queuedBytes() {
        long bytes = 0;
        for (Link link : links) bytes += link.queuedBytes();
        return bytes;
    }

    /**
     * Falls at once, and rises only when several samples in a row are longer: a pause at either end lengthens a sample,
     * and nothing shortens one. A sample that the queues at its two ends could explain does not count. Otherwise overload
     * would pass for distance, and groups would answer with more and smaller batches.
     */
    void sampleRoundTrip(long sample, long lateness, long now) {
        if (roundTrip == 0 || sample <= roundTrip) {
            roundTrip = Math.max(1, sample);
            longerSamples = 0;
        } else if (sample > LATENESS_MARGIN * lateness) {
            // Jitter before a real rise must not pass for the first part of it.
            if (sample > leastOfLonger + leastOfLonger / 2 && leastOfLonger < roundTrip + roundTrip / 4)
                longerSamples = 0;
            leastOfLonger = longerSamples == 0 ? sample : Math.min(leastOfLonger, sample);
            // The answers that one stall has held up arrive together, and are one piece of evidence.
            if (now - countedAt < Ticks.NANOS / 2) return;
            countedAt = now;
            if (++longerSamples < SAMPLES_TO_RISE) return;
            roundTrip = leastOfLonger;
            longerSamples = 0;
        }
    }
}
