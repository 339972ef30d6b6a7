package io.hedgerow.sim.internal.world;

import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/** One process's view of the network. */
final class SimulatedTransport implements Transport {
    private static final long CONNECT_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long UNKNOWN_HOST_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    final SimulatedComputer computer;
    final Executor loop;
    private final Network network;
    private final Timeline timeline;
    private final List<Socket> sockets = new ArrayList<>();
    private final Map<String, Function<Connection, Receiver>> acceptors = new HashMap<>();
    private boolean open = true;

    SimulatedTransport(Network network, SimulatedComputer computer, Executor loop) {
        this.network = network;
        this.computer = computer;
        this.timeline = computer.timeline;
        this.loop = loop;
    }

    boolean isOpen() {
        return open;
    }

    @Override
    public void listen(String address, Function<Connection, Receiver> onAccepted) throws IOException {
        network.bind(address, this);
        acceptors.put(address, onAccepted);
    }

    @Override
    public void connect(String address, Function<Connection, Receiver> onOpened, Consumer<IOException> onFailed) {
        timeline.mayThrow("in a connect");
        SimulatedTransport target = network.lastListener(address);
        if (target == null) {
            fail(UNKNOWN_HOST_NANOS, onFailed, address + ": unknown host");
            return;
        }
        SimulatedLink out = network.link(computer, target.computer);
        SimulatedLink back = network.link(target.computer, computer);
        timeline.after(out.nextDelay() + back.nextDelay(), () -> {
            if (!open) return;
            Function<Connection, Receiver> acceptor = target.acceptors.get(address);
            if (out.isBlocked() || back.isBlocked() || !target.computer.powered) {
                fail(CONNECT_TIMEOUT_NANOS, onFailed, address + ": connection timed out");
            } else if (acceptor == null) {
                fail(0, onFailed, address + ": connection refused");
            } else {
                Socket.pair(this, out, onOpened, target, back, acceptor);
            }
        });
    }

    private void fail(long delayNanos, Consumer<IOException> onFailed, String why) {
        timeline.after(
                delayNanos,
                () -> loop.execute(() -> {
                    if (open) onFailed.accept(new ConnectFailure(why));
                }));
    }

    void opened(Socket socket) {
        sockets.add(socket);
    }

    void closed(Socket socket) {
        sockets.remove(socket);
    }

    @Override
    public void close() {
        open = false;
        acceptors.clear();
        List.copyOf(sockets).forEach(Socket::close);
    }

    /** Has no stack trace, which would cost more than all the rest of a failed attempt. */
    private static final class ConnectFailure extends IOException {
        private static final long serialVersionUID = 1;

        ConnectFailure(String message) {
            super(message);
        }

        @Override
        public synchronized Throwable fillInStackTrace() {
            return this;
        }
    }
}
