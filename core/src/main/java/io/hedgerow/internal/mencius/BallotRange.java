package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** A range of slots and a ballot that holds for each: a promise, or a vote for no-op. */
record BallotRange(Range range, Ballot ballot) {
    static BallotRange read(Decoder in) {
        return new BallotRange(Range.read(in), Ballot.read(in));
    }

    void write(Encoder out) {
        range.write(out);
        ballot.write(out);
    }
}
