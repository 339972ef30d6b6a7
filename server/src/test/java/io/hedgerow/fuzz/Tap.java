package io.hedgerow.fuzz;

import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** A transport that keeps what arrives, and lets the test take the other end of a connection. */
final class Tap implements Transport {
    private final Transport inner;
    private final Map<String, Function<Connection, Receiver>> ports = new HashMap<>();
    private final List<Encoder> streams = new ArrayList<>();
    private Function<Connection, Receiver> lastCaller;

    Tap(Transport inner) {
        this.inner = inner;
    }

    /** What has arrived on each connection. */
    List<byte[]> streams() {
        return streams.stream().map(Encoder::toByteArray).toList();
    }

    Wire dial(String address) {
        return new Wire(ports.get(address));
    }

    /** Takes the connection that was last asked for. */
    Wire answer() {
        return new Wire(lastCaller);
    }

    @Override
    public void listen(String address, Function<Connection, Receiver> onAccepted) throws IOException {
        ports.put(address, onAccepted);
        inner.listen(address, onAccepted.andThen(this::keeping));
    }

    @Override
    public void connect(String address, Function<Connection, Receiver> onOpened, Consumer<IOException> onFailed) {
        lastCaller = onOpened;
        inner.connect(address, onOpened.andThen(this::keeping), onFailed);
    }

    @Override
    public void close() throws IOException {
        inner.close();
    }

    private Receiver keeping(Receiver receiver) {
        Encoder stream = new Encoder();
        streams.add(stream);
        return new Receiver() {
            @Override
            public void received(ByteBuffer bytes) {
                stream.raw(bytes.duplicate(), bytes.remaining());
                receiver.received(bytes);
            }

            @Override
            public void closed(String reason) {
                receiver.closed(reason);
            }
        };
    }
}
