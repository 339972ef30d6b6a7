package io.hedgerow.compatibility;

import io.hedgerow.spi.Transport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** A transport that keeps what its node hears on each connection, and what it says on all. */
record PeerTap(Transport real, List<ByteArrayOutputStream> heard, ByteArrayOutputStream said) implements Transport {
    @Override
    public void listen(String address, Function<Connection, Receiver> onAccepted) throws IOException {
        real.listen(address, tapped(onAccepted));
    }

    @Override
    public void connect(String address, Function<Connection, Receiver> onOpened, Consumer<IOException> onFailed) {
        real.connect(address, tapped(onOpened), onFailed);
    }

    @Override
    public void close() throws IOException {
        real.close();
    }

    private Function<Connection, Receiver> tapped(Function<Connection, Receiver> node) {
        return connection -> listeningTo(node.apply(speakingOn(connection)));
    }

    private Connection speakingOn(Connection connection) {
        return new Connection() {
            @Override
            public void send(byte[] bytes, int offset, int length) {
                said.write(bytes, offset, length);
                connection.send(bytes, offset, length);
            }

            @Override
            public long queuedBytes() {
                return connection.queuedBytes();
            }

            @Override
            public String remote() {
                return connection.remote();
            }

            @Override
            public void close() {
                connection.close();
            }
        };
    }

    private Receiver listeningTo(Receiver node) {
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
