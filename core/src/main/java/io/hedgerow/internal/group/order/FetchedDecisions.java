package io.hedgerow.internal.group.order;

import io.hedgerow.internal.history.Decision;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decisions that catching up has fetched, and that wait to be ordered. It belongs to the loop. */
public final class FetchedDecisions {
    private final Deque<Decision> decisions = new ArrayDeque<>(1);
    private boolean fromOwnLog;
    private boolean urgent;

    public void add(List<Decision> more, boolean areFromOwnLog) {
        decisions.addAll(more);
        fromOwnLog = areFromOwnLog;
    }

    public boolean isEmpty() {
        return decisions.isEmpty();
    }

    public void clear() {
        decisions.clear();
    }

    /** Whether more should be fetched at once, without giving the core time to decide the next slots itself. */
    public boolean isUrgent() {
        return urgent;
    }

    public void setUrgent(boolean next) {
        urgent = next;
    }

    /** The next that follows the prefix. The core may have overtaken some meanwhile. */
    @Nullable
    Decision next(long prefix) {
        while (!decisions.isEmpty()) {
            Decision first = decisions.remove();
            if (first.follows(prefix)) return first;
        }
        return null;
    }

    /** Whether what {@link #next} returns is logged already. */
    boolean areFromOwnLog() {
        return fromOwnLog;
    }
}
