package io.hedgerow.internal.client.tunnel;

import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.spi.Transport;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One end of a stream between two members. A link may lose frames, so each frame says where in the stream it belongs,
 * and a gap ends the stream. Each also acknowledges what has arrived, which keeps a stream from filling the link that
 * the groups need too. It belongs to the loop.
 */
final class Tunnel implements Transport.Connection {
    private static final int WINDOW_BYTES = 2 << 20;
    private static final int FRAME_BYTES = 256 << 10;
    private static final long FULL_LINK_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** The way to the other end. */
    interface Outlet {
        /** Returns whether the frame was queued. */
        boolean send(Consumer<Encoder> fields);

        /** Tells the other end, unless that is lost too, and forgets this one. */
        void close();
    }

    final long id;
    private final String remote;
    private final Loop loop;
    private final Outlet outlet;
    private final Queue<byte[]> waiting = new ArrayDeque<>();
    private Transport.@Nullable Receiver receiver;
    private long waitingBytes;
    private long sent;
    private long acknowledged;
    private long received;
    private long reported;
    private boolean pausing;
    private boolean closed;

    Tunnel(long id, String remote, Loop loop, Outlet outlet) {
        this.id = id;
        this.remote = remote;
        this.loop = loop;
        this.outlet = outlet;
    }

    void open(Function<Transport.Connection, Transport.Receiver> onOpened) {
        receiver = onOpened.apply(this);
    }

    /** Takes the fields of a frame: its place in the stream, how much the other end has received, and bytes. */
    void receive(long offset, Decoder in) {
        long theyHave = in.varint();
        if (offset > received) {
            end("part of what it sent was lost");
            return;
        }
        acknowledged = Math.max(acknowledged, theyHave);
        if (offset == received && in.remaining() > 0) {
            received += in.remaining();
            Objects.requireNonNull(receiver).received(ByteBuffer.wrap(in.raw(in.remaining())));
        }
        pump();
        if (received - reported >= WINDOW_BYTES / 4) sendPosition();
    }

    /** Shows the other end whether it has missed anything, and sends what waited for a link. */
    void linkChanged() {
        if (sent > 0) sendPosition();
        pump();
    }

    @Override
    public void send(byte[] bytes, int offset, int length) {
        if (closed) return;
        for (int done = 0; done < length; done += FRAME_BYTES) {
            waiting.add(Arrays.copyOfRange(bytes, offset + done, offset + Math.min(length, done + FRAME_BYTES)));
        }
        waitingBytes += length;
        pump();
    }

    @Override
    public long queuedBytes() {
        return waitingBytes;
    }

    @Override
    public String remote() {
        return remote;
    }

    @Override
    public void close() {
        end("it was closed");
    }

    void end(String why) {
        if (closed) return;
        closed = true;
        waiting.clear();
        waitingBytes = 0;
        outlet.close();
        loop.execute(() -> Objects.requireNonNull(receiver).closed(why));
    }

    private void pump() {
        while (!waiting.isEmpty() && sent - acknowledged < WINDOW_BYTES) {
            if (!sendFrame(waiting.element())) {
                pause();
                return;
            }
            waitingBytes -= waiting.remove().length;
        }
    }

    private void sendPosition() {
        if (!closed) sendFrame(new byte[0]);
    }

    private boolean sendFrame(byte[] bytes) {
        if (!outlet.send(out -> out.varint(sent).varint(received).raw(bytes, 0, bytes.length))) return false;
        sent += bytes.length;
        reported = received;
        return true;
    }

    private void pause() {
        if (pausing) return;
        pausing = true;
        loop.schedule(FULL_LINK_PAUSE_NANOS, () -> {
            pausing = false;
            pump();
        });
    }
}
