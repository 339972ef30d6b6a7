package io.hedgerow.internal.group.propose;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.intake.Intake;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.LoopWindow;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * How much this member may have in flight. Allowing few batches makes them large, which is cheap. Allowing few bytes
 * keeps the links' queues short, so that votes do not wait behind seconds of bulk. Long round trips allow more of both.
 * It belongs to the loop.
 */
public final class Window {
    private static final int NEAR_BATCHES = 2;
    private static final int MAX_BATCHES = 16;
    private static final long NANOS_PER_BATCH = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long NEAR_BYTES = 1 << 20;
    private static final long NANOS_PER_NEAR_BYTES = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MEMORY_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final ReplicaLoop loop;
    private final History history;
    private final Role role;
    private final Limits limits;
    private final LoopWindow.Entrance entrance;
    private final LongSupplier syncNanos;
    private final Queue<LoopWindow.Place> places = new ArrayDeque<>(1);
    private int batches;
    private long bytes;
    private long lastSentAt;
    private int recentLargest;

    /** The shortest time that a batch took to be decided, lately and before that. Queues inflate all the others. */
    private long quickest = Long.MAX_VALUE;

    private long quickestBefore = Long.MAX_VALUE;
    private long forgetAt;

    public Window(
            ReplicaLoop loop, History history, Role role, Limits limits, LoopWindow shared, LongSupplier syncNanos) {
        this.loop = loop;
        this.history = history;
        this.role = role;
        this.limits = limits;
        this.syncNanos = syncNanos;
        entrance = shared.newEntrance(loop::wake);
    }

    /** Whether even a full batch must wait. */
    boolean isShut() {
        return batches >= maxBatches() || (bytes >= NEAR_BYTES && bytes >= farBytes());
    }

    private int maxBatches() {
        return Math.min(MAX_BATCHES, history.epoch().algorithm().maxBatchesInFlight());
    }

    /** All voters' windows together must fit in what each holds undecided, or a busy group would shed its own votes. */
    private long farBytes() {
        // A quarter is left for the batch by which each may overshoot.
        long share = limits.undecidedBytes()
                * 3
                / 4
                / history.configuration().voters().members().size();
        return Math.min(share, NEAR_BYTES * (1 + distanceNanos() / NANOS_PER_NEAR_BYTES));
    }

    /** How many commands a batch that is not full needs, to leave now. */
    int leastWorthSending(long now) {
        if (batches == 0) return 1;
        long distance = distanceNanos();
        long allowed = Math.min(maxBatches(), NEAR_BATCHES + distance / NANOS_PER_BATCH);
        if (batches >= allowed) return Intake.ONLY_FULL;
        // The first few commands of a burst would take the last place, and leave the rest waiting a whole round.
        if (allowed == NEAR_BATCHES) return Math.max(1, recentLargest / 2);
        // Spaced evenly, so that a command never waits long for the next.
        return loop.isDue(lastSentAt + 2 * distance / allowed, now) ? 1 : Intake.ONLY_FULL;
    }

    /** Whether the other groups of the loop leave room for a batch. If not, the replica is woken when they do. */
    boolean hasTurn() {
        return role.group() == Definition.DIRECTORY || entrance.mayPass(travelNanos());
    }

    void sent(Batch batch, int commands, long now) {
        places.add(entrance.take(travelNanos(), now));
        batches++;
        bytes += batch.body().length;
        lastSentAt = now;
        recentLargest = Math.max(commands, recentLargest - recentLargest / 8 - 1);
    }

    /** Frees the place of the oldest batch that holds one. Its bytes count until it is {@link #logged}. */
    void answered(long tookNanos, long now) {
        places.remove().release();
        batches--;
        if (now >= forgetAt) {
            quickestBefore = quickest;
            quickest = Long.MAX_VALUE;
            forgetAt = now + MEMORY_NANOS;
        }
        quickest = Math.min(quickest, tookNanos);
    }

    void logged(Batch batch) {
        bytes -= batch.body().length;
    }

    /** The round trip of a decision, without slow disks, and without distant members that it does not wait for. */
    private long distanceNanos() {
        return Math.min(role.longestRoundTrip(), Math.min(quickest, quickestBefore));
    }

    private long travelNanos() {
        return distanceNanos() + syncNanos.getAsLong();
    }
}
