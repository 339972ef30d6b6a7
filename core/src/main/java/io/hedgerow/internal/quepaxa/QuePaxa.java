package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** Consensus that is safe and live without timeouts: a leader makes it fast, but nobody has to wait for one. */
public final class QuePaxa implements Algorithm<Message, Schedule> {
    @Override
    public Schedule begin(Voters voters, long firstSlot) {
        return Schedule.initial(voters, firstSlot);
    }

    @Override
    public Schedule readAgreed(Decoder in) {
        return Schedule.read(in);
    }

    @Override
    public Core<Message> start(Schedule schedule, Host<Message> host) {
        return new QuePaxaCore(schedule, host);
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
