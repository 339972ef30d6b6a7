package io.hedgerow.internal.shared;

import io.hedgerow.internal.env.Fuse;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/**
 * Keeps tasks for other threads until the turn ends. A thread is then woken once for the work of many groups, and not
 * once for each. It belongs to one loop.
 */
public final class Handovers {
    private record Handover(Executor thread, Runnable task) {}

    private final Turn turn;
    private final Queue<Handover> waiting = new ArrayDeque<>();

    public Handovers(Turn turn) {
        this.turn = turn;
        turn.onEnd(this::flush);
    }

    /** An executor for use on the loop. A {@link Fuse.Release} goes at once, since there may be no further turn. */
    public Executor to(Executor thread) {
        return task -> {
            waiting.add(new Handover(thread, task));
            if (task instanceof Fuse.Release) flush();
            else turn.request();
        };
    }

    private void flush() {
        for (Handover next = waiting.poll(); next != null; next = waiting.poll()) next.thread.execute(next.task);
    }
}
