package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/**
 * EPaxos, after Moraru, Andersen and Kaminsky, "There Is More Consensus in Egalitarian Parliaments" (SOSP 2013). That
 * paper's recovery is unsafe, so commit and recovery follow EPaxos* (Ryabinin, Gotsman and Sutra, OPODIS 2025).
 * {@link EPaxosCore} is the place to start.
 */
public final class EPaxos implements Algorithm<Message, LoggedInstances> {
    @Override
    public LoggedInstances begin(Voters voters, long firstSlot) {
        return new LoggedInstances(voters, firstSlot);
    }

    @Override
    public LoggedInstances readAgreed(Decoder in) {
        return LoggedInstances.read(in);
    }

    @Override
    public Core<Message> start(LoggedInstances agreed, Host<Message> host) {
        Rows rows = new Rows(host, agreed);
        return rows.own() < 0 ? new LearnerCore(rows) : new EPaxosCore(rows);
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
