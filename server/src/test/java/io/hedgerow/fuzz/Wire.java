package io.hedgerow.fuzz;

import io.hedgerow.spi.Transport;
import java.nio.ByteBuffer;
import java.util.function.Function;

/** A connection whose other end is the test. */
final class Wire implements Transport.Connection {
    private final Transport.Receiver receiver;
    private boolean closed;

    Wire(Function<Transport.Connection, Transport.Receiver> onOpened) {
        receiver = onOpened.apply(this);
    }

    /** An odd number of bytes arrives in two parts, so that frames are read both whole and gathered. */
    void deliver(byte[] bytes) {
        int cut = bytes.length % 2 == 0 ? 0 : bytes.length / 3;
        if (!closed) receiver.received(ByteBuffer.wrap(bytes, 0, cut));
        if (!closed) receiver.received(ByteBuffer.wrap(bytes, cut, bytes.length - cut));
    }

    boolean isOpen() {
        return !closed;
    }

    @Override
    public void send(byte[] bytes, int offset, int length) {}

    @Override
    public long queuedBytes() {
        return 0;
    }

    @Override
    public String remote() {
        return "the test";
    }

    @Override
    public void close() {
        closed = true;
    }
}
