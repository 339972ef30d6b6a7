package io.hedgerow.internal.paxos;

import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** Multi-Paxos, after Lamport's "Paxos Made Simple", with pipelined slots. {@link PaxosCore} is the place to start. */
public final class MultiPaxos implements Algorithm<Message, LatestLeader> {
    @Override
    public LatestLeader begin(Voters voters, long firstSlot) {
        return new LatestLeader(voters, Ballot.ZERO);
    }

    @Override
    public LatestLeader readAgreed(Decoder in) {
        return new LatestLeader(Voters.read(in), Ballot.read(in));
    }

    @Override
    public Core<Message> start(LatestLeader agreed, Host<Message> host) {
        return new PaxosCore(agreed, host);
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
