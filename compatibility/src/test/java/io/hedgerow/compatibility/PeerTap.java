package io.hedgerow.compatibility;

import io.hedgerow.spi.Transport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** A transport that keeps what its node hears on each connection. */
record PeerTap(Transport real, List<ByteArrayOutputStream> heard) implements Transport {
    @Override
    public void listen(String address, Function<Connection, Receiver> onAccepted) throws IOException {
        real.listen(address, onAccepted.andThen(this::tapped));
    }

    @Override
    public void connect(String address, Function<Connection, Receiver> onOpened, Consumer<IOException> onFailed) {
        real.connect(address, onOpened.andThen(this::tapped), onFailed);
    }

    @Override
    public void close() throws IOException {
        real.close();
    }

    private Receiver tapped(Receiver node) {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        heard.add(stream);
        return new Receiver() {
            @Override
            public void received(ByteBuffer bytes) {
                byte[] copy = new byte[bytes.remaining()];
                bytes.duplicate().get(copy);
                stream.writeBytes(copy);
                node.received(bytes);
            }

            @Override
            public void closed(String reason) {
                node.closed(reason);
            }
        };
    }
}
