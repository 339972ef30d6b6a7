package io.hedgerow.internal.shared;

import io.hedgerow.internal.env.Loop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * Ends each burst of input on the loop: every group that was touched takes one step, and then all their records go to
 * the log and all their messages to the sockets together.
 */
public final class Turn {
    private final Loop loop;
    private final Queue<Runnable> steps = new ArrayDeque<>();
    private final List<Runnable> flushes = new ArrayList<>();
    private final Runnable end = this::end;
    private boolean scheduled;

    public Turn(Loop loop) {
        this.loop = loop;
    }

    /** Adds something to run last in every turn. */
    public void onEnd(Runnable flush) {
        flushes.add(flush);
    }

    /** Makes sure that the flushes run soon. */
    public void request() {
        if (scheduled) return;
        scheduled = true;
        loop.execute(end);
    }

    public void add(Runnable step) {
        steps.add(step);
        request();
    }

    private void end() {
        try {
            for (Runnable step = steps.poll(); step != null; step = steps.poll()) step.run();
        } finally {
            scheduled = false;
        }
        for (Runnable flush : flushes) flush.run();
    }
}
