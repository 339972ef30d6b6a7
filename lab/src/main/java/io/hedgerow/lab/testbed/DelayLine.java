package io.hedgerow.lab.testbed;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/** Runs steps on a loop, each after a delay of its own but never before an earlier one. Used on that loop only. */
final class DelayLine {
    private record Step(long due, Runnable action) {}

    private final Links links;
    private final Executor loop;
    private final Queue<Step> steps = new ArrayDeque<>();

    DelayLine(Links links, Executor loop) {
        this.links = links;
        this.loop = loop;
    }

    void after(long delayNanos, Runnable action) {
        if (steps.isEmpty() && delayNanos == 0) {
            action.run();
            return;
        }
        steps.add(new Step(System.nanoTime() + delayNanos, action));
        if (steps.size() == 1) wakeAfter(delayNanos);
    }

    private void wakeAfter(long nanos) {
        links.after(nanos, () -> loop.execute(this::runDue));
    }

    private void runDue() {
        while (!steps.isEmpty()) {
            long early = steps.element().due() - System.nanoTime();
            if (early > 0) {
                wakeAfter(early);
                return;
            }
            // It stays queued while it runs, so that a step which it adds waits its turn.
            steps.element().action().run();
            steps.remove();
        }
    }
}
