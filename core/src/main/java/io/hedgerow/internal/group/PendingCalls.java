package io.hedgerow.internal.group;

import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.env.Callbacks;
import java.util.concurrent.atomic.AtomicBoolean;

/** Calls that arrived together, and so share one deadline and one charge to the memory budget. */
abstract class PendingCalls {
    /** Roughly what a call costs beside its bytes: its future, its callbacks and its result. */
    static final int CALL_OVERHEAD_BYTES = 128;

    final long deadline;
    private final AtomicBoolean refunded = new AtomicBoolean();
    private final Budget budget;
    private long charged;
    private volatile boolean finished;

    PendingCalls(long deadline, Budget budget) {
        this.deadline = deadline;
        this.budget = budget;
    }

    static long cost(byte[] call) {
        return (long) call.length + CALL_OVERHEAD_BYTES;
    }

    /** Fails the futures that are still open. Called on the loop. */
    abstract void fail(Callbacks callbacks, Reason reason, String why);

    /** Notes bytes that were taken from the budget for these calls. */
    final void charge(long bytes) {
        charged += bytes;
    }

    /** Returns the charge, once, when the calls no longer hold memory. */
    final void refund() {
        if (refunded.compareAndSet(false, true)) budget.release(charged);
    }

    /** Notes that the callbacks have the futures. Until then they must stay in sight, or an error would lose them. */
    final void finish() {
        refund();
        finished = true;
    }

    final boolean isFinished() {
        return finished;
    }
}
