package io.hedgerow.internal.group.intake;

import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.shared.Budget;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Calls that arrived together, and so share one deadline and one charge to the memory budget. They pass from thread to
 * thread, and the loop may fail them while the apply thread completes them; whichever comes first counts.
 */
public abstract class PendingCalls {
    /** Roughly what a call costs beside its bytes: its future, its callbacks and its result. */
    public static final int CALL_OVERHEAD_BYTES = 128;

    public final long deadline;
    private final AtomicBoolean refunded = new AtomicBoolean();
    final Callbacks callbacks;
    private final Budget budget;
    private long charged;
    private volatile boolean finished;

    PendingCalls(long deadline, Budget budget, Callbacks callbacks) {
        this.deadline = deadline;
        this.budget = budget;
        this.callbacks = callbacks;
    }

    static long cost(byte[] call) {
        return (long) call.length + CALL_OVERHEAD_BYTES;
    }

    /** Fails the futures that are still open. Called on the loop. */
    public abstract void fail(Reason reason, String why);

    /** Fails those that have this deadline. */
    void timeOut(String why) {
        fail(Reason.TIMED_OUT, why);
    }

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

    public final boolean isFinished() {
        return finished;
    }
}
