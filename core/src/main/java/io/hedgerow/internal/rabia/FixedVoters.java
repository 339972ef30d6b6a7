package io.hedgerow.internal.rabia;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Encoder;

/** Rabia's replicated state. There is no leader or term to remember, so no decision changes it. */
record FixedVoters(Voters voters) implements Agreed {
    @Override
    public void fold(long slot, Value value) {}

    @Override
    public void write(Encoder out) {
        voters.write(out);
    }
}
