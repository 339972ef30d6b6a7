package io.hedgerow.spi;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Ordered byte streams between members. Framing, identity, reconnection and limits are the node's job.
 *
 * <p>The node calls {@link #listen} and {@link #close} from outside its loop and everything else on it. The transport
 * calls back only on that loop, and never from inside a call that the node made.
 */
public interface Transport extends Closeable {
    /** Makes a node's transport. */
    @FunctionalInterface
    interface Factory {
        /** Opens a transport whose callbacks all run through {@code loop}. */
        Transport open(Executor loop) throws IOException;
    }

    /** One end of a stream. */
    interface Connection {
        /** Copies the bytes and starts sending them. It never blocks, and does nothing once the stream is closed. */
        void send(byte[] bytes, int offset, int length);

        /** How many bytes were given to {@link #send} and are still held in this process. */
        long queuedBytes();

        /** Describes the other end, for messages. */
        String remote();

        /** Closes the stream, after trying briefly to deliver what was sent. Both receivers are told. */
        void close();
    }

    /** Gets what arrives on one stream. */
    interface Receiver {
        /** The next bytes, cut anywhere, and valid only during this call. */
        void received(ByteBuffer bytes);

        /** The last call for this stream. */
        void closed(String reason);
    }

    /**
     * Accepts streams at an address. It is bound when this returns.
     *
     * @throws IOException naming the address and the cause, if it cannot be bound
     */
    void listen(String address, Function<Connection, Receiver> onAccepted) throws IOException;

    /** Looks the address up afresh and opens a stream. Exactly one of the callbacks follows, within a few seconds. */
    void connect(String address, Function<Connection, Receiver> onOpened, Consumer<IOException> onFailed);
}
