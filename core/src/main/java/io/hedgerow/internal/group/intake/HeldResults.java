package io.hedgerow.internal.group.intake;

import io.hedgerow.internal.group.base.ReplicaLoop;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.LongPredicate;

/**
 * Results that callers may not see yet. With lease reads the master answers queries from its own state, asking nobody. If
 * another member revealed a slot that the master had not reached, a later read on the master would miss it.
 */
public final class HeldResults {
    private record Held(long slot, Runnable action) {}

    private final ReplicaLoop loop;
    private final boolean leaseReads;
    /** Belongs to the loop. */
    private final Queue<Held> held = new ArrayDeque<>(1);

    public HeldResults(ReplicaLoop loop, boolean leaseReads) {
        this.loop = loop;
        this.leaseReads = leaseReads;
    }

    /** Runs an action that reveals the state at a slot, as soon as that is safe. Called on the apply thread. */
    public void reveal(long slot, Runnable action) {
        if (leaseReads) loop.post(() -> held.add(new Held(slot, action)));
        else action.run();
    }

    /** Lets results go, in order, as long as their slots pass the test. */
    public void release(LongPredicate mayReveal) {
        while (!held.isEmpty() && mayReveal.test(held.element().slot))
            held.remove().action.run();
    }

    public void clear() {
        held.clear();
    }
}
