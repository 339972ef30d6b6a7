package io.hedgerow.internal.link;

import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.link.Link.Frame;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shared.ClusterClock;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Levels;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** The signs of life on a link, which also measure its round trip and compare clocks. It belongs to the loop. */
final class Pings {
    /** Stands for the wait in a link's queue, which is not known, and may be longer than any distance. */
    private static final long BACKED_UP_NANOS = TimeUnit.HOURS.toNanos(1);

    private final Loop loop;
    private final Turn turn;
    private final LongSupplier syncNanos;
    private final LongSupplier timeOfDayMicros;

    /** {@code syncNanos} is how long this member's syncs take, which its pings report. */
    Pings(Loop loop, Turn turn, LongSupplier syncNanos, LongSupplier timeOfDayMicros) {
        this.loop = loop;
        this.turn = turn;
        this.syncNanos = syncNanos;
        this.timeOfDayMicros = timeOfDayMicros;
    }

    void send(Link link, boolean wanted) {
        long now = loop.nanoTime();
        if (link.isBackedUp()) link.backedUpAt = now;
        boolean hearsYou = link.silentTicks < Ticks.UNTIL_UNREACHABLE;
        link.send(Frame.PING, out -> {
            out.varint(now).bool(hearsYou).varint(syncNanos.getAsLong());
            if (link.level() >= Levels.SECOND)
                out.varint(timeOfDayMicros.getAsLong()).bool(wanted);
        });
        turn.request();
    }

    void onPing(Link link, Peer peer, Decoder in) {
        long sentAt = in.varint();
        link.hearsMe = in.bool();
        peer.meters.syncNanos.set(in.varint());
        peer.meters.roundTrip.set(peer.roundTrip);
        peer.meters.queuedBytes.set(peer.queuedBytes());
        if (in.remaining() > 0) {
            readClock(peer, in.varint());
            link.wantedThere = in.bool();
        }
        link.send(Frame.PONG, out -> {
            out.varint(sentAt);
            if (link.level() >= Levels.SECOND) out.varint(link.isBackedUp() ? BACKED_UP_NANOS : turn.lateness());
        });
        turn.request();
    }

    void onPong(Link link, Peer peer, Decoder in) {
        long sentAt = in.varint();
        long theirs = in.remaining() > 0 ? in.varint() : 0;
        long own = link.backedUpAt >= sentAt ? BACKED_UP_NANOS : turn.lateness();
        long now = loop.nanoTime();
        peer.answeredPingOf = sentAt;
        peer.meters.pingTime.accept(now - sentAt);
        peer.sampleRoundTrip(now - sentAt, own + theirs, now);
    }

    /** After a pause at either end old pings arrive first, and would make the other's clock seem behind. */
    private void readClock(Peer peer, long timeOfDay) {
        long now = loop.nanoTime();
        boolean fresh = peer.hasAnsweredSince(now - TimeUnit.MICROSECONDS.toNanos(ClusterClock.TOLERANCE_MICROS));
        if (fresh || peer.clockOffset == ClusterClock.UNKNOWN) peer.clockOffset = ClusterClock.offsetOf(timeOfDay, now);
    }
}
