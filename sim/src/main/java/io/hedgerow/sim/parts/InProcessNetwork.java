package io.hedgerow.sim.parts;

import io.hedgerow.spi.Transport;
import io.hedgerow.spi.Transport.Connection;
import io.hedgerow.spi.Transport.Receiver;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Connects nodes in one JVM with no sockets. Give the same instance to each node's builder as its transport. An address
 * is only a name here, so a node must listen on exactly the text that the others dial.
 */
public final class InProcessNetwork implements Transport.Factory {
    private record Listener(Endpoint owner, Function<Connection, Receiver> onAccepted) {}

    private final Map<String, Listener> listeners = new ConcurrentHashMap<>();

    @Override
    public Transport open(Executor loop) {
        return new Endpoint(loop);
    }

    private final class Endpoint implements Transport {
        private final Executor loop;
        private final Set<End> ends = ConcurrentHashMap.newKeySet();
        private volatile boolean closed;

        Endpoint(Executor loop) {
            this.loop = loop;
        }

        @Override
        public void listen(String address, Function<Connection, Receiver> onAccepted) throws IOException {
            if (listeners.putIfAbsent(address, new Listener(this, onAccepted)) != null) {
                throw new IOException("cannot listen on " + address + ": the address is already in use");
            }
        }

        @Override
        public void connect(String address, Function<Connection, Receiver> onOpened, Consumer<IOException> onFailed) {
            Listener listener = listeners.get(address);
            if (listener == null) {
                loop.execute(
                        () -> onFailed.accept(new IOException("cannot connect to " + address + ": nothing listens")));
                return;
            }
            End near = new End(this, address, listener.owner);
            near.other.open(listener.onAccepted);
            near.open(onOpened);
            if (closed || listener.owner.closed) near.close();
        }

        @Override
        public void close() {
            closed = true;
            listeners.values().removeIf(listener -> listener.owner == this);
            ends.forEach(End::close);
        }
    }

    /** One end of a stream. Everything that it is told passes through its inbox, which keeps the order. */
    private static final class End implements Connection {
        private final Endpoint owner;
        private final String remote;
        private final End other;
        private final Queue<Consumer<Receiver>> inbox = new ConcurrentLinkedQueue<>();
        private final AtomicLong queuedBytes = new AtomicLong();
        private final AtomicBoolean closed;
        private @Nullable Receiver receiver;

        End(Endpoint owner, String remote, Endpoint otherOwner) {
            this.owner = owner;
            this.remote = remote;
            closed = new AtomicBoolean();
            other = new End(otherOwner, this);
        }

        private End(Endpoint owner, End dialer) {
            this.owner = owner;
            remote = "a caller in this process";
            closed = dialer.closed;
            other = dialer;
        }

        void open(Function<Connection, Receiver> onOpened) {
            owner.ends.add(this);
            owner.loop.execute(() -> {
                receiver = onOpened.apply(this);
                deliver();
            });
        }

        @Override
        public void send(byte[] bytes, int offset, int length) {
            if (closed.get()) return;
            ByteBuffer copy = ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset, offset + length));
            queuedBytes.addAndGet(length);
            other.post(target -> {
                queuedBytes.addAndGet(-length);
                target.received(copy);
            });
        }

        @Override
        public long queuedBytes() {
            return queuedBytes.get();
        }

        @Override
        public String remote() {
            return remote;
        }

        @Override
        public void close() {
            if (closed.getAndSet(true)) return;
            finish("closed by this end");
            other.finish("closed by the other end");
        }

        private void finish(String reason) {
            owner.ends.remove(this);
            post(target -> {
                receiver = null;
                target.closed(reason);
            });
        }

        private void post(Consumer<Receiver> event) {
            inbox.add(event);
            owner.loop.execute(this::deliver);
        }

        private void deliver() {
            while (receiver != null && !inbox.isEmpty()) inbox.remove().accept(receiver);
        }
    }
}
