package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/**
 * Mencius, after Mao, Junqueira and Marzullo, "Mencius: Building Efficient Replicated State Machines for WANs" (OSDI
 * 2008). {@link MenciusCore} is the place to start.
 */
public final class Mencius implements Algorithm<Message, SlotOwners> {
    @Override
    public SlotOwners begin(Voters voters, long firstSlot) {
        return new SlotOwners(voters, firstSlot, Host.NOBODY);
    }

    @Override
    public SlotOwners readAgreed(Decoder in) {
        return new SlotOwners(Voters.read(in), in.varint(), in.i64());
    }

    @Override
    public Core<Message> start(SlotOwners agreed, Host<Message> host) {
        return new MenciusCore(agreed, host);
    }

    @Override
    public void write(Message message, Encoder out) {
        message.write(out);
    }

    @Override
    public Message read(Decoder in) {
        return Message.read(in);
    }
}
