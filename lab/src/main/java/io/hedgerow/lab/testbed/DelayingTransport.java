package io.hedgerow.lab.testbed;

import io.hedgerow.lab.local.Pacer;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Holds back what passes through a real transport. Only the end that dials a stream knows who is at the other, so that
 * end delays both directions.
 */
final class DelayingTransport implements Transport {
    private final Transport real;
    private final Executor loop;
    private final Links links;
    private final int self;
    private final Pacer processor = new Pacer();
    private final Set<Dialled> dialled = new LinkedHashSet<>();

    DelayingTransport(Transport real, Executor loop, Links links, int self) {
        this.real = real;
        this.loop = loop;
        this.links = links;
        this.self = self;
        links.onKill(() -> loop.execute(() -> List.copyOf(dialled).forEach(Dialled::closeIfKilled)));
    }

    @Override
    public void listen(String address, Function<Connection, Receiver> onAccepted) throws IOException {
        real.listen(address, connection -> charged(connection, onAccepted));
    }

    @Override
    public void connect(String address, Function<Connection, Receiver> onOpened, Consumer<IOException> onFailed) {
        int peer = links.memberAt(address);
        if (links.end(self).gone || links.end(peer).gone) {
            loop.execute(() -> onFailed.accept(new ConnectException(address + " cannot be reached")));
        } else {
            real.connect(address, connection -> new Dialled(connection, peer, onOpened), onFailed);
        }
    }

    @Override
    public void close() throws IOException {
        real.close();
    }

    /** Hands the node a stream whose bytes are counted, and cost a slowed member time. */
    private Receiver charged(Connection connection, Function<Connection, Receiver> node) {
        Receiver receiver = node.apply(new Forwarding(connection) {
            @Override
            public void send(byte[] bytes, int offset, int length) {
                links.end(self).bytesSent.add(length);
                processor.spend(links.extraNanos(self, length));
                connection.send(bytes, offset, length);
            }
        });
        return new Receiver() {
            @Override
            public void received(ByteBuffer bytes) {
                processor.spend(links.extraNanos(self, bytes.remaining()));
                receiver.received(bytes);
            }

            @Override
            public void closed(String reason) {
                receiver.closed(reason);
            }
        };
    }

    private abstract static class Forwarding implements Connection {
        final Connection socket;

        Forwarding(Connection socket) {
            this.socket = socket;
        }

        @Override
        public long queuedBytes() {
            return socket.queuedBytes();
        }

        @Override
        public String remote() {
            return socket.remote();
        }

        @Override
        public void close() {
            socket.close();
        }
    }

    private final class Dialled extends Forwarding implements Receiver {
        private final int peer;
        private final DelayLine out = new DelayLine(links, loop);
        private final DelayLine in = new DelayLine(links, loop);
        private final Receiver node;

        Dialled(Connection socket, int peer, Function<Connection, Receiver> onOpened) {
            super(socket);
            this.peer = peer;
            dialled.add(this);
            node = charged(this, onOpened);
        }

        @Override
        public void send(byte[] bytes, int offset, int length) {
            if (severed()) return;
            byte[] copy = Arrays.copyOfRange(bytes, offset, offset + length);
            out.after(links.end(self).nanosTo.get(peer), () -> socket.send(copy, 0, length));
        }

        @Override
        public void received(ByteBuffer bytes) {
            if (severed()) return;
            ByteBuffer copy = ByteBuffer.allocate(bytes.remaining()).put(bytes).flip();
            in.after(links.end(peer).nanosTo.get(self), () -> node.received(copy));
        }

        @Override
        public void close() {
            // A silenced member must not give itself away by closing.
            if (!links.end(self).gone) out.after(links.end(self).nanosTo.get(peer), socket::close);
        }

        @Override
        public void closed(String reason) {
            dialled.remove(this);
            in.after(links.end(peer).nanosTo.get(self), () -> node.closed(reason));
        }

        void closeIfKilled() {
            if (links.end(self).killed) out.after(links.end(self).nanosTo.get(peer), socket::close);
            else if (links.end(peer).killed) socket.close();
        }

        private boolean severed() {
            return links.end(self).gone || links.end(peer).gone;
        }
    }
}
