package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.invariant.InvariantViolation;

/** The core of a member that has no vote. It gets the log by catching up, and so has nothing to do. */
record LearnerCore(Rows rows) implements Core<Message> {
    @Override
    public void propose(Batch batch) {
        throw new InvariantViolation("a learner is asked to propose", batch);
    }

    @Override
    public void requestRead(long id) {
        throw new InvariantViolation("a learner is asked for a read barrier", id);
    }

    @Override
    public void receive(long from, Message message) {}

    @Override
    public void learned(long slot, Value value) {}

    @Override
    public void wake() {}

    @Override
    public void flush() {}

    @Override
    public void reachabilityChanged(long member) {}

    @Override
    public long leader() {
        return rows.steward();
    }

    @Override
    public void transferLeadership(long target) {}
}
