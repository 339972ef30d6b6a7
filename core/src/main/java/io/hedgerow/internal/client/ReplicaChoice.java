package io.hedgerow.internal.client;

import io.hedgerow.internal.env.Loop;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Which of a placed group's replicas one caller should try. It belongs to the loop. */
final class ReplicaChoice {
    private static final long AVOID_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final DirectLines lines;
    private final Loop loop;

    /** When each member last could not serve the group. */
    private final Map<String, Long> setbacks = new HashMap<>(2);

    ReplicaChoice(DirectLines lines, Loop loop) {
        this.lines = lines;
        this.loop = loop;
    }

    void avoid(String member) {
        long now = loop.nanoTime();
        setbacks.values().removeIf(at -> at + AVOID_NANOS <= now);
        setbacks.put(member, now);
    }

    /**
     * The line to the first of these members that is not in trouble, or null. Those before it whose connections failed are
     * dialled again, so that calls return to them.
     */
    @Nullable
    DirectLine firstSound(List<String> members) {
        for (String member : members) {
            if (setbackOf(member) != 0) continue;
            DirectLine line = lines.to(member);
            if (line.failedAt() == 0) return line;
        }
        return null;
    }

    /** The line to the member whose trouble is oldest, so that all are tried in turn. */
    DirectLine leastTroubled(List<String> members) {
        return lines.to(Collections.min(
                members, Comparator.comparingLong(member -> Math.max(setbackOf(member), lines.failedAt(member)))));
    }

    private long setbackOf(String member) {
        if (setbacks.isEmpty()) return 0;
        long at = setbacks.getOrDefault(member, 0L);
        return at + AVOID_NANOS > loop.nanoTime() ? at : 0;
    }
}
