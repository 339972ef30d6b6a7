package io.hedgerow.compatibility;

import io.hedgerow.internal.group.base.Message;
import io.hedgerow.spi.Transport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A transport whose other ends say what was recorded, whatever they are told. */
final class PeerPlayback implements Transport {
    final AtomicInteger hangUps = new AtomicInteger();
    private final List<List<PeerFrame>> streams;
    private final Predicate<PeerFrame> played;
    private final ByteArrayOutputStream said = new ByteArrayOutputStream();
    private final List<Receiver> receivers = new ArrayList<>();
    private int plays;
    private Executor loop;
    private Function<Connection, Receiver> acceptor;

    PeerPlayback(List<List<PeerFrame>> streams, Predicate<PeerFrame> played) {
        this.streams = streams;
        // A pong answers a ping of the recorded run, and would give the node a senseless round trip.
        this.played = played.and(frame -> frame.kind() != PeerFrame.PONG);
    }

    /** What the node has said so far. */
    List<PeerFrame> said() throws IOException {
        return PeerFrame.allIn(said.toByteArray());
    }

    Transport on(Executor nodeLoop) {
        loop = nodeLoop;
        return this;
    }

    /**
     * Says it all again, from one answer further on each time. Members bear with repeats, but take only the first answer
     * that follows a question, so each answer must have its turn to come first. Each stream goes round at its own length:
     * one that fell silent would count as lost, and nothing would be asked of it.
     */
    void play() {
        loop.execute(() -> {
            while (receivers.size() < streams.size()) receivers.add(acceptor.apply(new DeafEnd()));
        });
        int longest = streams.stream().mapToInt(List::size).max().orElseThrow();
        List<Integer> starts = streams.stream().map(this::nextStart).toList();
        for (int step = 0; step < longest; step++) {
            for (int stream = 0; stream < streams.size(); stream++) deliver(stream, starts.get(stream) + step, played);
        }
        plays++;
    }

    /** Says these frames once and in order, after {@link #play} has opened the connections. */
    void playOnce(Predicate<PeerFrame> wanted) {
        for (int stream = 0; stream < streams.size(); stream++) {
            for (int index = 0; index < streams.get(stream).size(); index++) deliver(stream, index, wanted);
        }
    }

    /** The beginning, or an answer to a member that is catching up. */
    private int nextStart(List<PeerFrame> frames) {
        int[] starts = IntStream.range(0, frames.size())
                .filter(index -> index == 0
                        || frames.get(index).is(Message.CHUNK)
                        || frames.get(index).is(Message.DECISIONS))
                .toArray();
        return starts[plays % starts.length];
    }

    private void deliver(int stream, int index, Predicate<PeerFrame> wanted) {
        List<PeerFrame> frames = streams.get(stream);
        if (index >= frames.size() || !wanted.test(frames.get(index))) return;
        loop.execute(() -> receivers.get(stream).received(frames.get(index).bytes()));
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
        public void send(byte[] bytes, int offset, int length) {
            said.write(bytes, offset, length);
        }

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
