package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** A voter's latest vote in an instance. Its ballot may be below the one that the voter has promised since. */
record Acceptance(Ballot ballot, Outcome outcome) {
    static Acceptance read(Decoder in) {
        return new Acceptance(Ballot.read(in), Outcome.read(in));
    }

    void write(Encoder out) {
        ballot.write(out);
        outcome.write(out);
    }
}
