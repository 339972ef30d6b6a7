package io.hedgerow.internal.client;

import io.hedgerow.api.RejectedException;
import io.hedgerow.internal.client.protocol.Answer;
import io.hedgerow.internal.client.protocol.FramedStream;
import io.hedgerow.internal.client.protocol.Greeting;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.spi.Transport;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A connection to one member, for calls on the placed groups of which it has replicas. It is made when a call needs it,
 * and is silent while no call waits. It belongs to the loop.
 *
 * <p>A member that answers may still be cut off from a group's other replicas. So a ping names the groups whose calls are
 * overdue, and those that the member says it cannot serve are taken elsewhere. One that is only slow keeps its calls.
 */
final class DirectLine implements FramedStream.Handler, Attempts.Line {
    private static final long OVERDUE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int TICKS_PER_PING = 5;
    private static final int GREETING_TICKS = 15;
    private static final int SILENT_TICKS = 30;
    private static final int TICKS_BETWEEN_PROBES = 10;
    private static final int IDLE_TICKS = 200;
    private static final long BYTES_PER_TICK = 100 << 10;
    private static final int MAX_GREETING_BYTES = 4 << 10;

    final String member;
    final Attempts attempts;
    private final Supplier<String> address;
    private final long clusterId;
    private final Transport transport;
    private final Loop loop;
    private Greeting greeting = Greeting.NONE;
    private @Nullable FramedStream stream;
    private boolean dialing;
    private boolean connected;
    private boolean closed;

    /** Why the last connection failed or ended, until there is another. */
    private String trouble = "";

    private long failedAt;
    private int ticksSinceDialing = TICKS_BETWEEN_PROBES;
    private int ticksSincePing;
    private boolean pinging;
    private int idleTicks;
    private int holders;

    /** The last group that a ping named, so that all get their turn when one ping cannot name them all. */
    private long lastNamed;

    DirectLine(String member, Supplier<String> address, long clusterId, Transport transport, CallTracker tracker) {
        this.member = member;
        this.address = address;
        this.clusterId = clusterId;
        this.transport = transport;
        loop = tracker.loop();
        attempts = new Attempts(this, tracker);
    }

    /** When the last connection failed or ended, or 0 if there is one or none has been tried. */
    long failedAt() {
        return failedAt;
    }

    /** Connects, unless that has just been tried. */
    void want() {
        idleTicks = 0;
        if (ticksSinceDialing >= TICKS_BETWEEN_PROBES) dial();
    }

    /** Keeps the connection while no call waits, until the result is run. */
    Runnable hold() {
        holders++;
        return () -> holders--;
    }

    boolean isIdle() {
        return idleTicks >= IDLE_TICKS;
    }

    /** Why calls may be going unanswered. */
    String describe() {
        if (connected) return "'" + member + "' is slow, or its replica reaches no majority";
        return trouble.isEmpty() ? "still connecting to '" + member + "'" : trouble;
    }

    void tick() {
        boolean busy = !attempts.isEmpty() || holders > 0;
        idleTicks = busy ? 0 : idleTicks + 1;
        ticksSinceDialing = Math.min(TICKS_BETWEEN_PROBES, ticksSinceDialing + 1);
        FramedStream open = stream;
        if (open == null) {
            if (!attempts.isEmpty()) dial();
        } else if (!connected || pinging) {
            long patience = connected ? SILENT_TICKS + open.heldBytes() / BYTES_PER_TICK : GREETING_TICKS;
            if (++open.silentTicks > patience)
                open.close(connected ? "it has stopped answering" : "it does not answer");
        } else if (++ticksSincePing >= TICKS_PER_PING && !isIdle() && (busy || ticksSincePing >= IDLE_TICKS / 2)) {
            ping();
        }
    }

    void close() {
        closed = true;
        if (stream != null) stream.close("it is no longer needed");
    }

    @Override
    public boolean isConnected() {
        return connected;
    }

    @Override
    public Greeting greeting() {
        return greeting;
    }

    @Override
    public void send(long number, Op op, Consumer<Encoder> fields) {
        if (stream != null) stream.request(number, op, fields);
    }

    @Override
    public int maxFrameBytes() {
        return connected ? FramedStream.MAX_REPLY_BYTES + Long.SIZE : MAX_GREETING_BYTES;
    }

    @Override
    public void frame(Decoder in) {
        long number = in.varint();
        Answer answer = in.choice(Answer.ALL);
        if (!connected) {
            if (number != 0 || answer != Answer.DONE)
                Objects.requireNonNull(stream).close("it refuses connections");
            else greeted(Greeting.read(in));
        } else if (number != 0) {
            attempts.answered(number, answer, in);
        } else {
            pinging = false;
            if (answer == Answer.DONE) takeElsewhere(Set.copyOf(in.ids()));
        }
    }

    @Override
    public void ended(FramedStream.Ending ending, String reason) {
        stream = null;
        connected = false;
        pinging = false;
        failed(reason);
    }

    private void dial() {
        if (closed || dialing || stream != null) return;
        dialing = true;
        ticksSinceDialing = 0;
        transport.connect(address.get(), this::opened, failure -> {
            dialing = false;
            failed(String.valueOf(failure.getMessage()));
        });
    }

    private Transport.Receiver opened(Transport.Connection connection) {
        dialing = false;
        FramedStream opened = new FramedStream(connection, loop, this);
        stream = opened;
        if (closed) loop.execute(this::close);
        else send(0, Op.GREET, Greeting::writeDirectRequest);
        return opened;
    }

    private void greeted(Greeting heard) {
        if (heard.clusterId() != clusterId || !heard.name().equals(member)) {
            Objects.requireNonNull(stream).close("another node has its address");
            return;
        }
        greeting = heard;
        connected = true;
        trouble = "";
        failedAt = 0;
        attempts.pumpSoon();
    }

    private void failed(String why) {
        trouble = "'" + member + "': " + why;
        failedAt = loop.nanoTime();
        attempts.giveUp(trouble);
    }

    private void ping() {
        TreeSet<Long> overdue = new TreeSet<>();
        for (Call call : overdueCalls()) overdue.add(call.route.group());
        List<Long> named = Stream.concat(
                        overdue.tailSet(lastNamed, false).stream(), overdue.headSet(lastNamed, true).stream())
                .limit(Op.MAX_PINGED_GROUPS)
                .toList();
        if (!named.isEmpty()) lastNamed = named.get(named.size() - 1);
        pinging = true;
        ticksSincePing = 0;
        send(0, Op.PING, out -> out.ids(named));
    }

    private List<Call> overdueCalls() {
        long latest = loop.nanoTime() - OVERDUE_NANOS;
        return attempts.sent().stream().takeWhile(call -> call.sentAt <= latest).toList();
    }

    private void takeElsewhere(Set<Long> groups) {
        if (groups.isEmpty()) return;
        String why = "the replica on '" + member + "' is behind, in trouble, or reaches no majority";
        for (Call call : List.copyOf(attempts.sent())) {
            if (!groups.contains(call.route.group()) || call.op.effect == Op.Effect.ONCE) continue;
            call.setback = why;
            call.route.avoid(attempts, why);
            if (hasOtherWay(call)) attempts.giveUp(call, why);
        }
    }

    private boolean hasOtherWay(Call call) {
        try {
            return !call.route.carrierFor(call.op).equals(attempts);
        } catch (RejectedException ended) {
            return true;
        }
    }
}
