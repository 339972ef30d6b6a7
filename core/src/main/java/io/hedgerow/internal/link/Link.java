package io.hedgerow.internal.link;

import io.hedgerow.internal.env.PeerCertificate;
import io.hedgerow.internal.identity.Mark;
import io.hedgerow.internal.shared.Topic;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.FrameReader;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.spi.Transport;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to another node, cut into frames: a length of four bytes, a kind of one, and the fields. What is sent
 * in one turn leaves in one write. Frames are dropped while too much is queued, so a slow peer costs bounded memory.
 * It belongs to the loop.
 */
final class Link implements Transport.Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(Link.class);
    private static final int MAX_HELLO_BYTES = 64 << 10;
    private static final int MAX_FRAME_BYTES = 64 << 20;
    private static final int KEPT_BYTES = 2 << 20;

    enum Frame {
        HELLO,
        /**
         * The sender's clock, whether it hears the receiver, how long its syncs take and, from the second level, its time
         * of day and whether it wants the link.
         */
        PING,
        /** The clock of the ping that it answers and, from the second level, how long it may have waited at that end. */
        PONG,
        /** A group's id, and a message between its replicas. */
        GROUP,
        /** Why the receiver has no place in the cluster and must stop. */
        DISMISS,
        /** The receiver's {@link Mark} when the sender last saw it. This and the next need the second level. */
        RECALL,
        /** The sender's {@link Mark}. */
        MARK,
        /** A {@link Topic}, and a message about it. It needs the second level too. */
        NODE;

        /** The order that numbers them on the wire. */
        static final List<Frame> ALL = List.of(values());
    }

    interface Handler {
        void frame(Link link, Frame kind, Decoder in);

        void closed(Link link);
    }

    private final Transport.Connection connection;
    private final Consumer<Link> needsFlush;

    /** The name that this node dialled, or null if the other end dialled. */
    final @Nullable String dialled;

    /** What the other end last said of itself before the link was admitted. */
    @Nullable
    Hello hello;

    /** Whether the other end has said how far it last saw this one get. */
    boolean recalled;

    /** Whether the other end has said how far it has got itself. */
    boolean marked;

    /** Whether the last greeting found the queue full. It may have been the only word of a change. */
    boolean owesGreeting;

    /** When a ping last had to queue behind earlier frames. */
    long backedUpAt;

    long reportedRecord;
    int silentTicks;
    boolean hearsMe = true;

    /** Whether the other end last said that it wants the link. */
    boolean wantedThere = true;

    /** For how many ticks it has carried nothing but its own upkeep. */
    int quietTicks;

    private final Encoder outgoing = new Encoder();
    private final FrameReader incoming = new FrameReader(KEPT_BYTES);
    private final QueueLimit limit = new QueueLimit();
    private long givenBytes;
    private LongConsumer sentBytes = bytes -> {};
    private LongConsumer receivedBytes = bytes -> {};
    private Handler handler;
    private boolean admitted;
    private int level = Levels.FIRST;
    private boolean closed;
    private boolean awaitsFlush;

    /** {@code needsFlush} is told when the link gets something to send, once for each {@link #flush}. */
    Link(Transport.Connection connection, @Nullable String dialled, Handler handler, Consumer<Link> needsFlush) {
        this.needsFlush = needsFlush;
        this.connection = connection;
        this.dialled = dialled;
        this.handler = handler;
    }

    /** Hands the link to a new handler, once both ends are known to run the same cluster. */
    void admit(Handler next, MemberMeters meters) {
        handler = next;
        sentBytes = meters.sentBytes;
        receivedBytes = meters.receivedBytes;
        admitted = true;
    }

    boolean isAdmitted() {
        return admitted;
    }

    boolean isClosed() {
        return closed;
    }

    /** Tells the other end that it has no place in the cluster and must stop, and hangs up. */
    void dismiss(String why) {
        send(Frame.DISMISS, out -> out.string(why));
        close();
    }

    /** Returns whether the frame was queued. */
    boolean send(Frame kind, Consumer<Encoder> fields) {
        if (!beginToSend()) return false;
        int start = beginFrame(outgoing, kind);
        fields.accept(outgoing);
        endFrame(outgoing, start);
        return true;
    }

    /** Sends a {@link Frame#GROUP} or {@link Frame#NODE}, whose {@code subject} is the group or the topic. */
    boolean sendMessage(Frame kind, long subject, Consumer<Encoder> message) {
        if (!beginToSend()) return false;
        long queued = queuedBytes();
        int start = outgoing.size();
        writeMessage(outgoing, kind, subject, message);
        boolean admits = limit.admits(queued, outgoing.size() - start);
        if (!admits) outgoing.truncate(start);
        return admits;
    }

    /** Sends whole frames, as {@link #writeMessage} made them, and returns whether all were queued. */
    boolean sendFrames(Encoder frames) {
        if (!beginToSend()) return false;
        ByteBuffer lengths = ByteBuffer.wrap(frames.array());
        boolean all = true;
        int start = 0;
        while (start < frames.size()) {
            int size = Integer.BYTES + lengths.getInt(start);
            if (limit.admits(queuedBytes(), size)) outgoing.raw(frames.array(), start, size);
            else all = false;
            start += size;
        }
        return all;
    }

    static void writeMessage(Encoder out, Frame kind, long subject, Consumer<Encoder> message) {
        int start = beginFrame(out, kind);
        try {
            message.accept(out.varint(subject));
        } catch (RuntimeException e) {
            out.truncate(start); // only this group halts, and half a frame would spoil the others' messages
            throw e;
        }
        endFrame(out, start);
    }

    void flush() {
        awaitsFlush = false;
        if (outgoing.size() == 0) return;
        givenBytes += outgoing.size();
        sentBytes.accept(outgoing.size());
        connection.send(outgoing.array(), 0, outgoing.size());
        outgoing.clear();
    }

    /** Whether what earlier turns sent is still waiting to leave. */
    boolean isBackedUp() {
        return connection.queuedBytes() > 0;
    }

    long queuedBytes() {
        return connection.queuedBytes() + outgoing.size();
    }

    /** Also gives back the buffers that a burst has grown, once it is over. */
    void tick() {
        limit.tick(givenBytes, connection.queuedBytes());
        outgoing.shrink();
        incoming.shrink();
    }

    void close() {
        if (closed) return;
        flush();
        closed = true;
        connection.close();
        handler.closed(this);
    }

    /** The highest format level that both ends speak. */
    int level() {
        return level;
    }

    void greeted(Hello greeting, int ownNewestLevel) {
        hello = greeting;
        level = Math.min(greeting.offer().newest(), ownNewestLevel);
    }

    @Nullable
    PeerCertificate certificate() {
        return PeerCertificate.of(connection);
    }

    String remote() {
        return connection.remote();
    }

    @Override
    public void received(ByteBuffer bytes) {
        if (hello != null) silentTicks = 0;
        receivedBytes.accept(bytes.remaining());
        try {
            while (bytes.hasRemaining() && !closed) {
                ByteBuffer frame = incoming.next(bytes, admitted ? MAX_FRAME_BYTES : MAX_HELLO_BYTES);
                if (frame != null) dispatch(frame);
            }
        } catch (MalformedException e) {
            String hint =
                    hello == null ? "; only Hedgerow members, with the same use of TLS, belong on the peer port" : "";
            LOG.warn("Dropped the connection with {} after a malformed frame: {}{}", remote(), e.getMessage(), hint);
            close();
        }
    }

    @Override
    public void closed(String reason) {
        if (closed) return;
        closed = true;
        LOG.debug("The connection with {} ended: {}", remote(), reason);
        handler.closed(this);
    }

    /** Returns whether there is room. */
    private boolean beginToSend() {
        if (closed || queuedBytes() > QueueLimit.MOST_BYTES) return false;
        if (!awaitsFlush) needsFlush.accept(this);
        awaitsFlush = true;
        return true;
    }

    private static int beginFrame(Encoder out, Frame kind) {
        int start = out.size();
        out.i32(0).u8(Frame.ALL.indexOf(kind));
        return start;
    }

    private static void endFrame(Encoder out, int start) {
        out.patchI32(start, out.size() - start - Integer.BYTES);
    }

    private void dispatch(ByteBuffer frame) {
        Decoder in = new Decoder(frame);
        Frame kind = in.choice(Frame.ALL);
        if (hello == null && kind != Frame.HELLO) throw new MalformedException("it did not begin with a greeting");
        handler.frame(this, kind, in);
    }
}
