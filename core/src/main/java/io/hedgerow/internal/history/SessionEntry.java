package io.hedgerow.internal.history;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * What a remote client puts in a group's log: a command under its session, or the opening of one.
 *
 * @param session the position of the entry that opened it, so no id is ever used twice; 0 to open one
 * @param sequence counts the session's commands from 1, and is the same in every attempt at one
 * @param floor the lowest sequence that the client still waits for
 */
public record SessionEntry(long session, long sequence, long floor, int machine, ByteBuffer command) {
    /** Stands in a batch where the index of a state machine would. */
    public static final int ROUTE = 255;

    public static final int HEADER_BYTES = 3 * Long.BYTES + 1;

    /** What became of one attempt. The reply to an entry is this in a byte, and then any result. */
    public enum Verdict {
        /** Applied, now or earlier. The position and the state machine's reply follow. */
        DONE,
        /** Not applied, because an earlier command has yet to be. */
        EARLY,
        /** Not applied now, because the session is gone. An earlier attempt may have been. */
        EXPIRED,
        /** Not applied now, and no result of an earlier attempt is kept. */
        FORGOTTEN;

        /** The order that numbers them on the wire. */
        public static final List<Verdict> ALL = List.of(values());

        public Encoder begin(int moreBytes) {
            return new Encoder(1 + moreBytes).u8(ALL.indexOf(this));
        }
    }

    public static SessionEntry opening() {
        return new SessionEntry(0, 0, 0, 0, ByteBuffer.allocate(0));
    }

    /** The command is a view of the rest of the buffer, whose position does not move. */
    public static SessionEntry read(ByteBuffer bytes) {
        ByteBuffer rest = bytes.duplicate();
        Decoder in = new Decoder(rest);
        return new SessionEntry(in.i64(), in.i64(), in.i64(), in.u8(), rest.slice());
    }

    public byte[] toBytes() {
        return ByteBuffer.allocate(HEADER_BYTES + command.remaining())
                .putLong(session)
                .putLong(sequence)
                .putLong(floor)
                .put((byte) machine)
                .put(command.duplicate())
                .array();
    }

    public boolean opens() {
        return session == 0;
    }
}
