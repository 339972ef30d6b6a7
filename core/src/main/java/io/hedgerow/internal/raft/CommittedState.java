package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Encoder;

/** What Raft must remember of the committed log once its entries are gone: the last entry's term, and the voters. */
final class CommittedState implements Agreed {
    private long lastTerm;
    private Voters voters;

    CommittedState(long lastTerm, Voters voters) {
        this.lastTerm = lastTerm;
        this.voters = voters;
    }

    @Override
    public void fold(long slot, Value value) {
        Entry entry = Entry.of(value);
        if (entry.term() < lastTerm) {
            throw new InvariantViolation(
                    "an entry was committed after one of a later term", slot, entry.term(), lastTerm);
        }
        lastTerm = entry.term();
        if (entry.voters() != null) voters = entry.voters();
    }

    long lastTerm() {
        return lastTerm;
    }

    @Override
    public Voters voters() {
        return voters;
    }

    @Override
    public void write(Encoder out) {
        voters.write(out.varint(lastTerm));
    }
}
