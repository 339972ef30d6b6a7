package io.hedgerow.internal.shared;

import io.hedgerow.internal.env.Loop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/**
 * Ends each burst of input on the loop: every group that was touched takes one step, and then all their records go to
 * the log and all their messages to the sockets together.
 */
public final class Turn {
    private static final long MEMORY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Loop loop;
    private final Queue<Runnable> steps = new ArrayDeque<>();
    private final List<Runnable> flushes = new ArrayList<>();
    private final Runnable end = this::end;
    private boolean scheduled;
    private long requestedAt;
    private long longest;
    private long longestBefore;
    private long forgetAt;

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
        requestedAt = loop.nanoTime();
        loop.execute(end);
    }

    public void add(Runnable step) {
        steps.add(step);
        request();
    }

    /** The longest that a turn has lately taken, which is about how long ready input may wait on this loop. */
    public long lateness() {
        return loop.nanoTime() < forgetAt + MEMORY_NANOS ? Math.max(longest, longestBefore) : 0;
    }

    private void end() {
        long began = requestedAt;
        try {
            for (Runnable step = steps.poll(); step != null; step = steps.poll()) step.run();
        } finally {
            scheduled = false;
        }
        for (Runnable flush : flushes) flush.run();
        long now = loop.nanoTime();
        if (now >= forgetAt) {
            longestBefore = now < forgetAt + MEMORY_NANOS ? longest : 0;
            longest = 0;
            forgetAt = now + MEMORY_NANOS;
        }
        longest = Math.max(longest, now - began);
    }
}
