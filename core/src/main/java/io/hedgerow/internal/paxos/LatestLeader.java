package io.hedgerow.internal.paxos;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/**
 * The highest ballot that has got a value chosen. A leader notes its ballot in its first value, so that learners and
 * members that were away find it in the log. It only guides where batches are sent; safety never depends on it.
 */
final class LatestLeader implements Agreed {
    private final Voters voters;
    private Ballot latest;

    LatestLeader(Voters voters, Ballot latest) {
        this.voters = voters;
        this.latest = latest;
    }

    Ballot latest() {
        return latest;
    }

    @Override
    public void fold(long slot, Value value) {
        if (value.note().length == 0) return;
        Ballot noted = Ballot.read(new Decoder(value.note()));
        if (noted.isAbove(latest)) latest = noted;
    }

    @Override
    public Voters voters() {
        return voters;
    }

    @Override
    public void write(Encoder out) {
        voters.write(out);
        latest.write(out);
    }
}
