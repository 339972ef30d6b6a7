package io.hedgerow.internal.group.transfer;

import io.hedgerow.internal.history.Decision;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * The decisions that a {@link Newsfeed} has sent, until they follow the prefix. A learner that is fetching from a busy,
 * distant group is always a little behind, and would never join the feed if it dropped what came early. It belongs to
 * the loop.
 */
final class PushedDecisions {
    private final long maxBytes;
    private final Deque<Decision> waiting = new ArrayDeque<>(0);
    private long bytes;

    PushedDecisions(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Keeps the newest, and always the last. Two voters may send the same. */
    void add(List<Decision> decisions) {
        for (Decision decision : decisions) {
            if (!waiting.isEmpty() && decision.slot() <= waiting.getLast().slot()) continue;
            waiting.add(decision);
            bytes += decision.value().sizeBytes();
            while (bytes > maxBytes && waiting.size() > 1) remove();
        }
    }

    /** Removes and returns those that go on from the prefix without a gap. */
    List<Decision> takeAfter(long prefix) {
        while (!waiting.isEmpty() && waiting.element().slot() <= prefix) remove();
        List<Decision> run = new ArrayList<>();
        for (long end = prefix; !waiting.isEmpty() && waiting.element().follows(end); ) {
            end = waiting.element().slot();
            run.add(remove());
        }
        return run;
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    void clear() {
        waiting.clear();
        bytes = 0;
    }

    private Decision remove() {
        Decision first = waiting.remove();
        bytes -= first.value().sizeBytes();
        return first;
    }
}
