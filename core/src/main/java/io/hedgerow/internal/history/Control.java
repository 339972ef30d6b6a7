package io.hedgerow.internal.history;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;

/**
 * A command of the runtime's own, alone in its batch. Each names the version of the state that it changes, so deciding
 * it twice or late is harmless, and it need not wait its turn behind users' commands.
 */
public sealed interface Control {
    /** Replaces the configuration by its successor. If that begins an epoch, this is a seal. */
    record Reconfigure(Configuration next) implements Control {}

    /** Takes or renews the master lease. {@code prefix} is how far the bidder had got. */
    record Bid(long version, long prefix) implements Control {}

    /** Gives up the master lease. */
    record Resign(long version) implements Control {}

    /** Names the member that should lead and be master. */
    record Favour(long version, long member) implements Control {}

    /** Changes nothing. It takes a turn in which queries may run. Format level 2. */
    record Barrier() implements Control {}

    static boolean isControl(BatchId id) {
        return id.sequence() < 0;
    }

    static boolean reconfigures(Batch batch) {
        return isControl(batch.id()) && decode(batch.body()) instanceof Reconfigure;
    }

    static Control decode(byte[] body) {
        Decoder in = new Decoder(body);
        int kind = in.u8();
        return switch (kind) {
            case 1 -> new Reconfigure(Configuration.read(in));
            case 2 -> new Bid(in.varint(), in.varint());
            case 3 -> new Resign(in.varint());
            case 4 -> new Favour(in.varint(), in.i64());
            case 9 -> new Barrier();
            default -> throw new MalformedException("unknown control command " + kind);
        };
    }

    default byte[] encode() {
        Encoder out = new Encoder();
        if (this instanceof Reconfigure change) change.next().write(out.u8(1));
        else if (this instanceof Bid bid) out.u8(2).varint(bid.version()).varint(bid.prefix());
        else if (this instanceof Barrier) out.u8(9);
        else if (this instanceof Resign resign) out.u8(3).varint(resign.version());
        else if (this instanceof Favour favour)
            out.u8(4).varint(favour.version()).i64(favour.member());
        return out.toByteArray();
    }
}
