package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** Raft as an {@link Algorithm}. An index of its log is a slot. {@link RaftCore} is where to start reading. */
public final class Raft implements Algorithm<Message, CommittedState> {
    @Override
    public CommittedState begin(Voters voters, long firstSlot) {
        return new CommittedState(0, voters);
    }

    @Override
    public CommittedState readAgreed(Decoder in) {
        return new CommittedState(in.varint(), Voters.read(in));
    }

    @Override
    public Core<Message> start(CommittedState agreed, Host<Message> host) {
        return new RaftCore(agreed, host);
    }

    @Override
    public void write(Message message, Encoder out) {
        MessageCodec.write(message, out);
    }

    @Override
    public Message read(Decoder in) {
        return MessageCodec.read(in);
    }
}
