package io.hedgerow.internal.client.protocol;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.FrameReader;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.spi.Transport;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** One end of a client's connection. Any thread may send, and what is sent meanwhile leaves in one write. */
public final class FramedStream implements Transport.Receiver {
    public static final int MAX_REPLY_BYTES = 32 << 20;
    /** What a request may hold besides a command. */
    public static final int REQUEST_OVERHEAD_BYTES = 128 << 10;

    private static final int KEPT_BYTES = 64 << 10;

    /** What ended a stream. */
    public enum Ending {
        THIS_END,
        OTHER_END,
        MALFORMED_INPUT
    }

    /** Called on the loop. */
    public interface Handler {
        /** The largest frame that may come next. */
        int maxFrameBytes();

        /** A frame, valid during this call. Throwing {@link MalformedException} ends the connection. */
        void frame(Decoder in);

        void ended(Ending ending, String reason);
    }

    private final Transport.Connection connection;
    private final Executor loop;
    private final Handler handler;
    private final FrameReader reader = new FrameReader();
    private Encoder outgoing = new Encoder();
    private volatile long queuedBytes;
    private volatile boolean closed;
    /** Counted by the owner, and reset by any input. */
    public int silentTicks;

    public FramedStream(Transport.Connection connection, Executor loop, Handler handler) {
        this.connection = connection;
        this.loop = loop;
        this.handler = handler;
    }

    public synchronized void send(Consumer<Encoder> fields) {
        if (closed) return;
        int start = outgoing.size();
        fields.accept(outgoing.i32(0));
        outgoing.patchI32(start, outgoing.size() - start - Integer.BYTES);
        if (start == 0) loop.execute(this::flush);
    }

    public void request(long number, Op op, Consumer<Encoder> fields) {
        send(out -> fields.accept(out.varint(number).u8(Op.ALL.indexOf(op))));
    }

    /** What the other end had not taken when the loop last looked. For any thread. */
    public synchronized long backlogBytes() {
        return queuedBytes + outgoing.size();
    }

    /** All that is held for this stream, in either direction. */
    public long heldBytes() {
        queuedBytes = connection.queuedBytes();
        return backlogBytes() + reader.heldBytes();
    }

    public String remote() {
        return connection.remote();
    }

    public void close(String reason) {
        end(Ending.THIS_END, reason);
    }

    @Override
    public void received(ByteBuffer bytes) {
        silentTicks = 0;
        queuedBytes = connection.queuedBytes();
        try {
            while (!closed && bytes.hasRemaining()) {
                ByteBuffer frame = reader.next(bytes, handler.maxFrameBytes());
                if (frame != null) handler.frame(new Decoder(frame));
            }
        } catch (MalformedException e) {
            end(Ending.MALFORMED_INPUT, String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void closed(String reason) {
        end(Ending.OTHER_END, reason);
    }

    private void end(Ending ending, String reason) {
        if (closed) return;
        flush();
        closed = true;
        connection.close();
        handler.ended(ending, reason);
    }

    private void flush() {
        Encoder frames;
        synchronized (this) {
            if (outgoing.size() == 0) return;
            frames = outgoing;
            outgoing = new Encoder(Math.min(KEPT_BYTES, frames.size()));
            queuedBytes = connection.queuedBytes() + frames.size();
        }
        connection.send(frames.array(), 0, frames.size());
        queuedBytes = connection.queuedBytes();
    }
}
