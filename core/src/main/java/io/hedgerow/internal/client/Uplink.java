package io.hedgerow.internal.client;

import io.hedgerow.internal.client.protocol.Answer;
import io.hedgerow.internal.client.protocol.Codecs;
import io.hedgerow.internal.client.protocol.FramedStream;
import io.hedgerow.internal.client.protocol.Greeting;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.spi.Transport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a client connected to one working member of its cluster, and of no other. It belongs to the loop. */
final class Uplink implements FramedStream.Handler, Attempts.Line {
    private static final Logger LOG = LoggerFactory.getLogger(Uplink.class);
    private static final int TICKS_PER_GREETING = 5;
    private static final int SILENT_TICKS = 30;
    /** Greetings wait behind requests, so a member gets one more tick for each of these that is queued. */
    private static final long BYTES_PER_TICK = 100 << 10;

    private static final int CUT_OFF_TICKS = 10;
    private static final int MAX_GREETING_BYTES = 1 << 20;
    private static final int MAX_FOUND = 2048;

    /** What the calls need to know. */
    interface Listener {
        void connected();

        void membersChanged();

        void reply(long number, Answer answer, Decoder in);

        /** No reply will come to what was sent. */
        void disconnected(String why);
    }

    private final ClientSettings settings;
    private final Executor loop;
    private final Transport transport;
    private final Listener listener;
    /** Members' addresses by name, kept when a member drops out of the greetings: it may be the one that returns. */
    private final Map<String, String> found = new LinkedHashMap<>();
    /** Why each address last failed. */
    private final Map<String, String> troubles = new LinkedHashMap<>();

    private volatile Greeting greeting = Greeting.NONE;
    private long clusterId;
    private @Nullable FramedStream stream;
    private String address = "";
    private boolean dialing;
    private boolean connected;
    private boolean closed;
    private int failuresThisTick;
    private long ticks;
    private long awaited;
    private int awaitedTicks;

    Uplink(ClientSettings settings, Executor loop, Transport transport, Listener listener) {
        this.settings = settings;
        this.loop = loop;
        this.transport = transport;
        this.listener = listener;
        clusterId = settings.clusterId();
    }

    @Override
    public Greeting greeting() {
        return greeting;
    }

    @Override
    public boolean isConnected() {
        return connected;
    }

    @Nullable
    String addressOf(String member) {
        return found.get(member);
    }

    int choices() {
        return candidates().size();
    }

    /** Why calls may be going unanswered. */
    String describe() {
        if (!connected)
            return troubles.isEmpty() ? "still connecting to " + address : String.join("; ", troubles.values());
        return "'" + greeting.name() + "' at " + address + (greeting.isCutOff() ? " reaches no majority" : " is slow");
    }

    @Override
    public void send(long number, Op op, Consumer<Encoder> fields) {
        if (stream != null) stream.request(number, op, fields);
    }

    /** Moves on, if there is anywhere to go. */
    void tryAnother(String why) {
        if (stream != null && choices() > 1) stream.close(why);
    }

    /** {@code longestWaiting} is the number of the request that has been unanswered for longest, or 0. */
    void tick(long longestWaiting) {
        // Only a success starts the count again, or calls with a short timeout would stay with a cut-off member for
        // ever.
        if (longestWaiting != 0) awaitedTicks++;
        awaited = longestWaiting;
        failuresThisTick = 0;
        if (stream == null) {
            dial();
        } else if (++stream.silentTicks > SILENT_TICKS + stream.heldBytes() / BYTES_PER_TICK) {
            stream.close("it has stopped answering");
        } else if (connected && awaited != 0 && awaitedTicks >= CUT_OFF_TICKS && greeting.isCutOff() && choices() > 1) {
            stream.close("it reaches no majority");
        } else if (connected && ++ticks % TICKS_PER_GREETING == 0) {
            send(0, Op.GREET, Greeting::writeRequest);
        }
    }

    void close() {
        closed = true;
        if (stream != null) stream.close("the client was closed");
    }

    @Override
    public int maxFrameBytes() {
        return connected ? FramedStream.MAX_REPLY_BYTES + Long.SIZE : MAX_GREETING_BYTES;
    }

    @Override
    public void frame(Decoder in) {
        long number = in.varint();
        Answer answer = in.choice(Answer.ALL);
        if (connected && number != 0) {
            if (answer == Answer.DONE && (number == awaited || awaited == 0)) awaitedTicks = 0;
            listener.reply(number, answer, in);
        } else if (number == 0 && answer == Answer.DONE) {
            greeted(Greeting.read(in));
        } else if (number == 0 && answer == Answer.REJECTED) {
            in.choice(Codecs.REASONS);
            hangUp(in.string());
        } else {
            throw new MalformedException("it did not answer the greeting");
        }
    }

    @Override
    public void ended(FramedStream.Ending ending, String reason) {
        boolean wasConnected = connected;
        stream = null;
        connected = false;
        awaited = 0;
        awaitedTicks = 0;
        String why = address + ": " + reason;
        if (wasConnected) listener.disconnected(why);
        else if (ending != FramedStream.Ending.THIS_END)
            why += " (is it a Hedgerow client port, with the same use of TLS?)";
        failed(why);
    }

    private void greeted(Greeting heard) {
        if (heard.clusterId() == 0) {
            hangUp("it is '" + heard.name() + "', which has yet to found or join a cluster");
        } else if (clusterId != 0 && heard.clusterId() != clusterId) {
            String why = String.format(
                    "it is '%s' of cluster %x, and this client belongs to cluster %x",
                    heard.name(), heard.clusterId(), clusterId);
            if (!troubles.getOrDefault(address, "").endsWith(why)) LOG.warn("Refused {}: {}", address, why);
            hangUp(why);
        } else {
            clusterId = heard.clusterId();
            boolean changed = !heard.hasSameMembersAs(greeting);
            greeting = heard;
            if (changed) listener.membersChanged();
            if (settings.findMembers()) learn(heard);
            if (connected) return;
            connected = true;
            troubles.remove(address);
            listener.connected();
        }
    }

    private void learn(Greeting heard) {
        found.putAll(heard.addresses());
        if (found.size() > MAX_FOUND) found.keySet().retainAll(heard.addresses().keySet());
        troubles.keySet().retainAll(candidates());
    }

    private void hangUp(String why) {
        if (stream != null) stream.close(why);
    }

    private List<String> candidates() {
        return Stream.concat(settings.addresses().stream(), found.values().stream())
                .distinct()
                .toList();
    }

    private void dial() {
        if (closed || dialing || stream != null) return;
        dialing = true;
        List<String> candidates = candidates();
        address = candidates.get((candidates.indexOf(address) + 1) % candidates.size());
        transport.connect(address, this::opened, failure -> {
            dialing = false;
            failed(String.valueOf(failure.getMessage()));
        });
    }

    private Transport.Receiver opened(Transport.Connection connection) {
        dialing = false;
        FramedStream opened = new FramedStream(connection, loop, this);
        stream = opened;
        send(0, Op.GREET, Greeting::writeRequest);
        return opened;
    }

    /** Tries the next address at once, but each at most once in a tick. */
    private void failed(String why) {
        troubles.put(address, why);
        LOG.debug("Trying another member after {}", why);
        if (++failuresThisTick < choices()) dial();
    }
}
