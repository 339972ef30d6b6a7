package io.hedgerow.internal.rabia;

import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/**
 * Rabia, after Pan et al., "Rabia: Simplifying State-Machine Replication Through Randomization" (SOSP 2021).
 * {@link RabiaCore} is the place to start.
 */
public final class Rabia implements Algorithm<Message, FixedVoters> {
    @Override
    public FixedVoters begin(Voters voters, long firstSlot) {
        return new FixedVoters(voters);
    }

    @Override
    public FixedVoters readAgreed(Decoder in) {
        return new FixedVoters(Voters.read(in));
    }

    @Override
    public Core<Message> start(FixedVoters agreed, Host<Message> host) {
        return new RabiaCore(agreed.voters(), host);
    }

    /** One in its slot, and one queued at every voter for the next. Each further one would wait for a whole slot. */
    @Override
    public int maxBatchesInFlight() {
        return 2;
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
