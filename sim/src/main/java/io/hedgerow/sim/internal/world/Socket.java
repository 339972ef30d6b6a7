package io.hedgerow.sim.internal.world;

import io.hedgerow.spi.Transport;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One end of a simulated TCP connection, with what it has sent and is still under way. */
final class Socket implements Transport.Connection {
    private static final int KERNEL_BUFFER_BYTES = 256 << 10;
    private static final long MAX_STRAGGLE_NANOS = TimeUnit.MILLISECONDS.toNanos(300);
    private static final int END_OF_STREAM = -1;

    /** Part of a send, or the end of the stream. */
    private record Segment(long arrival, byte[] bytes, int offset, int length) {}

    private final SimulatedTransport owner;
    private final Timeline timeline;
    private final SimulatedLink link;
    private final Queue<Segment> underWay = new ArrayDeque<>();
    private final Runnable arrive = this::arrive;
    private Socket other = this;
    private Transport.@Nullable Receiver receiver;
    private boolean arrivalIsDue;
    private boolean closed;
    private long unreadBytes;
    private long lastDeparture;

    private Socket(SimulatedTransport owner, SimulatedLink link) {
        this.owner = owner;
        this.timeline = owner.computer.timeline;
        this.link = link;
    }

    static void pair(
            SimulatedTransport client,
            SimulatedLink out,
            Function<Transport.Connection, Transport.Receiver> onOpened,
            SimulatedTransport server,
            SimulatedLink back,
            Function<Transport.Connection, Transport.Receiver> onAccepted) {
        Socket dialled = new Socket(client, out);
        Socket accepted = new Socket(server, back);
        dialled.other = accepted;
        accepted.other = dialled;
        dialled.open(onOpened);
        accepted.open(onAccepted);
    }

    private void open(Function<Transport.Connection, Transport.Receiver> callback) {
        owner.opened(this);
        link.opened(this);
        owner.loop.execute(() -> {
            if (owner.isOpen()) receiver = callback.apply(this);
        });
    }

    @Override
    public void send(byte[] bytes, int offset, int length) {
        timeline.mayThrow("in a send");
        if (closed || length == 0) return;
        byte[] copy = Arrays.copyOfRange(bytes, offset, offset + length);
        timeline.witness(length);
        long arrival = link.carry(length);
        lastDeparture = arrival;
        if (!link.manglesNext()) {
            put(arrival, copy);
            return;
        }
        int fate = link.random.nextInt(3);
        boolean repeated = fate == 0;
        boolean lost = fate == 1;
        if (repeated) put(arrival, copy);
        if (!lost) {
            long late = link.random.nextLong(MAX_STRAGGLE_NANOS >> link.random.nextInt(10));
            timeline.after(arrival - timeline.now() + late, () -> {
                if (!closed) put(timeline.now(), copy);
            });
        }
    }

    private void put(long arrival, byte[] bytes) {
        unreadBytes += bytes.length;
        int offset = 0;
        while (bytes.length - offset > 1 && link.splitsNext()) {
            int length = link.random.nextInt(1, bytes.length - offset);
            underWay.add(new Segment(arrival, bytes, offset, length));
            offset += length;
            arrival += link.random.nextInt(50_000);
        }
        underWay.add(new Segment(arrival, bytes, offset, bytes.length - offset));
        awaitArrival();
    }

    private void awaitArrival() {
        if (arrivalIsDue || underWay.isEmpty()) return;
        arrivalIsDue = true;
        timeline.after(underWay.element().arrival - timeline.now(), arrive);
    }

    private void arrive() {
        if (link.isBlocked()) {
            link.whenUnblocked(() -> timeline.after(link.nextDelay(), arrive));
            return;
        }
        arrivalIsDue = false;
        while (!underWay.isEmpty() && underWay.element().arrival <= timeline.now()) {
            Segment segment = underWay.remove();
            if (other.closed) refused();
            else if (segment.length == END_OF_STREAM) other.end("closed by the other end");
            else other.owner.loop.execute(() -> other.read(segment));
        }
        awaitArrival();
    }

    /** A computer that has been restarted answers a connection of its last life with a reset. */
    private void refused() {
        if (!closed && link.to.powered && other.underWay.isEmpty()) other.sendEnd();
    }

    private void read(Segment segment) {
        other.unreadBytes -= segment.length;
        if (receiver == null || !owner.isOpen()) return;
        timeline.mayThrow("as bytes arrive");
        owner.computer.receive(segment.length);
        receiver.received(ByteBuffer.wrap(segment.bytes, segment.offset, segment.length));
    }

    @Override
    public long queuedBytes() {
        return Math.max(0, unreadBytes - KERNEL_BUFFER_BYTES);
    }

    @Override
    public String remote() {
        return link.to.name();
    }

    @Override
    public void close() {
        if (closed) return;
        end("closed");
        if (owner.computer.powered) sendEnd();
        else loseWhatHasNotLeft();
    }

    /** The stream may end anywhere, but TCP never delivers what comes after a hole. */
    private void loseWhatHasNotLeft() {
        boolean cut = false;
        for (Iterator<Segment> segments = underWay.iterator(); segments.hasNext(); ) {
            cut |= segments.next().arrival > timeline.now() + link.nextDelay();
            if (cut) segments.remove();
        }
    }

    void resetBothEnds() {
        for (Socket socket : List.of(this, other)) {
            socket.underWay.clear();
            socket.end("connection reset");
        }
    }

    private void sendEnd() {
        long arrival = Math.max(lastDeparture, timeline.now() + link.nextDelay());
        underWay.add(new Segment(arrival, new byte[0], 0, END_OF_STREAM));
        awaitArrival();
    }

    private void end(String reason) {
        if (closed) return;
        closed = true;
        owner.closed(this);
        link.closed(this);
        owner.loop.execute(() -> {
            Transport.Receiver last = receiver;
            receiver = null;
            if (last != null && owner.isOpen()) last.closed(reason);
        });
    }
}
