package io.hedgerow.compatibility;

import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/** A transport whose other ends say what was recorded, and listen to nothing. */
final class PeerPlayback implements Transport {
    /** It answers a ping of the recorded run, and would give the node a senseless round trip. */
    private static final int PONG = 2;

    final AtomicInteger hangUps = new AtomicInteger();
    private final List<List<byte[]>> streams;
    private final List<Receiver> receivers = new ArrayList<>();
    private int plays;
    private Executor loop;
    private Function<Connection, Receiver> acceptor;

    PeerPlayback(List<List<byte[]>> streams) {
        this.streams = streams;
    }

    Transport on(Executor nodeLoop) {
        loop = nodeLoop;
        return this;
    }

    /**
     * Says it all again, from one frame further on each time. Members bear with repeats, but take only the first answer
     * that follows a question, so each answer must have its turn to come first. Each stream goes round at its own length:
     * one that fell silent would count as lost, and nothing would be asked of it.
     */
    void play() {
        loop.execute(() -> {
            while (receivers.size() < streams.size()) receivers.add(acceptor.apply(new DeafEnd()));
        });
        int longest = streams.stream().mapToInt(List::size).max().orElseThrow();
        for (int step = 0; step < longest; step++) {
            for (int stream = 0; stream < streams.size(); stream++)
                deliver(stream, plays % streams.get(stream).size() + step);
        }
        plays++;
    }

    private void deliver(int stream, int index) {
        List<byte[]> frames = streams.get(stream);
        if (index >= frames.size() || frames.get(index)[Integer.BYTES] == PONG) return;
        loop.execute(() -> receivers.get(stream).received(ByteBuffer.wrap(frames.get(index))));
    }

    @Override
    public void listen(String address, Function<Connection, Receiver> onAccepted) {
        acceptor = onAccepted;
    }

    @Override
    public void connect(String address, Function<Connection, Receiver> onOpened, Consumer<IOException> onFailed) {
        loop.execute(() -> onFailed.accept(new IOException("a recording cannot be dialled")));
    }

    @Override
    public void close() {}

    private final class DeafEnd implements Connection {
        @Override
        public void send(byte[] bytes, int offset, int length) {}

        @Override
        public long queuedBytes() {
            return 0;
        }

        @Override
        public String remote() {
            return "a recording";
        }

        @Override
        public void close() {
            hangUps.incrementAndGet();
        }
    }
}
