package io.hedgerow.internal.node;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;

/**
 * What each end of a connection says of itself, first and again until both are running.
 *
 * @param clientAddress where remote clients reach it; empty if they cannot
 * @param founders the names that it would found a cluster with; none if it only joins
 * @param seed the checksum of the backup that it would found from, or 0
 * @param listsYou whether its cluster has, or expects, a member like the receiver
 * @param settled whether it is running and knows that the receiver is too
 */
record Hello(
        String name,
        long storageId,
        String address,
        String clientAddress,
        Phase phase,
        Roster roster,
        List<String> founders,
        long seed,
        boolean listsYou,
        boolean settled) {
    private static final int MAGIC = 0x48475250;

    /** The versions of the peer protocol that this one speaks. Two members use the highest that both do. */
    private static final int OLDEST_VERSION = 1;

    private static final int NEWEST_VERSION = 1;

    static Hello read(Decoder in) {
        if (in.i32() != MAGIC) throw new MalformedException("it does not speak Hedgerow's peer protocol");
        long oldest = in.varint();
        long newest = in.varint();
        if (oldest > NEWEST_VERSION || newest < OLDEST_VERSION) {
            throw new MalformedException("it speaks versions " + oldest + " to " + newest + " of the peer protocol, and"
                    + " this member " + OLDEST_VERSION + " to " + NEWEST_VERSION);
        }
        return new Hello(
                in.string(),
                in.i64(),
                in.string(),
                in.string(),
                in.choice(Phase.ALL),
                Roster.read(in),
                in.list(Decoder::string),
                in.i64(),
                in.bool(),
                in.bool());
    }

    void write(Encoder out) {
        out.i32(MAGIC).varint(OLDEST_VERSION).varint(NEWEST_VERSION);
        roster.write(out.string(name)
                .i64(storageId)
                .string(address)
                .string(clientAddress)
                .u8(Phase.ALL.indexOf(phase)));
        out.list(founders, (founder, into) -> into.string(founder))
                .i64(seed)
                .bool(listsYou)
                .bool(settled);
    }

    boolean isRunning() {
        return phase == Phase.RUNNING;
    }
}
