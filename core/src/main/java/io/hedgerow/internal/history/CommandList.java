package io.hedgerow.internal.history;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The body of a batch of users' commands. Each command goes by a <i>route</i>: the index of its state machine, {@link
 * SessionEntry#ROUTE}, {@link Envelope#ROUTE} or {@link #FIRE_TIMER}.
 *
 * <pre>
 * count (4), whose highest bit says that there is a stamp | commands | stamp
 * command: route (1) | length | bytes
 * stamp:   versions (4 each) | their count (1), whose highest bit says that the time is disputed | time (8)
 * </pre>
 */
public final class CommandList {
    /** The route of a command with no bytes, in whose place the earliest timer fires if it is due. */
    public static final int FIRE_TIMER = 253;

    private static final int STAMPED = Integer.MIN_VALUE;
    private static final int DISPUTED = 0x80;

    /**
     * This many commands are decoded and then visited. State machines mostly wait for memory, and the processor overlaps
     * those waits only if few instructions lie between one command and the next.
     */
    private static final int RUN = 64;

    /** Receives each command of a body in turn. */
    public interface Visitor {
        void command(int index, int route, ByteBuffer command);
    }

    private CommandList() {}

    /** Ends a body that began with four spare bytes, and has had this many commands added. */
    public static byte[] finish(Encoder body, int count, @Nullable Stamp stamp) {
        body.patchI32(0, stamp == null ? count : count | STAMPED);
        if (stamp != null) {
            for (int version : stamp.versions()) body.i32(version);
            body.u8(stamp.versions().size() | (stamp.disputed() ? DISPUTED : 0)).i64(stamp.micros());
        }
        return body.toByteArray();
    }

    /** How much of what goes by a route is not the user's command. */
    public static int headerBytes(int route, byte[] bytes) {
        if (route != SessionEntry.ROUTE) return route == Envelope.ROUTE ? Envelope.HEADER_BYTES : 0;
        boolean enveloped = SessionEntry.read(ByteBuffer.wrap(bytes)).machine() == Envelope.ROUTE;
        return SessionEntry.HEADER_BYTES + (enveloped ? Envelope.HEADER_BYTES : 0);
    }

    public static int count(byte[] body) {
        return new Decoder(body).i32() & ~STAMPED;
    }

    public static @Nullable Stamp stampOf(byte[] body) {
        if ((new Decoder(body).i32() & STAMPED) == 0) return null;
        ByteBuffer bytes = ByteBuffer.wrap(body);
        int timeAt = body.length - Long.BYTES;
        boolean disputed = (bytes.get(timeAt - 1) & DISPUTED) != 0;
        int count = bytes.get(timeAt - 1) & (DISPUTED - 1);
        if (count == 0) return new Stamp(bytes.getLong(timeAt), disputed, List.of());
        bytes.position(timeAt - 1 - count * Integer.BYTES);
        return new Stamp(
                bytes.getLong(timeAt),
                disputed,
                Stream.generate(bytes::getInt).limit(count).toList());
    }

    public static void forEach(byte[] body, Visitor visitor) {
        ByteBuffer bytes = ByteBuffer.wrap(body).asReadOnlyBuffer();
        Decoder in = new Decoder(bytes);
        int count = in.i32() & ~STAMPED;
        int[] routes = new int[Math.min(count, RUN)];
        ByteBuffer[] commands = new ByteBuffer[routes.length];
        for (int first = 0; first < count; first += RUN) {
            int run = Math.min(RUN, count - first);
            for (int index = 0; index < run; index++) {
                routes[index] = in.u8();
                int length = in.length();
                int start = bytes.position();
                commands[index] = bytes.position(start + length).slice(start, length);
            }
            for (int index = 0; index < run; index++) visitor.command(first + index, routes[index], commands[index]);
        }
    }
}
