package io.hedgerow.internal.epaxos;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds which committed instances are ready. An instance's <em>closure</em> is itself, all that it covers, all that
 * those cover, and so on, which is again a vector. It is <em>ready</em> once its whole closure is committed.
 *
 * <p>Ready instances go in the order of the sizes of their closures. An instance's closure holds those of all that it
 * covers, so this puts them first unless they lie on a cycle with it, and no search for cycles is needed.
 */
final class Graph {
    private final Instances instances;

    /** The instances that have been given their slots, in whole segments. Closures are worked out beyond these. */
    private final long[] placed;

    private final long[] ready;
    private final Comparator<Instance> order;

    Graph(Instances instances, RowVector placed) {
        this.instances = instances;
        this.placed = placed.toArray();
        ready = placed.toArray();
        order = Comparator.<Instance>comparingLong(each -> each.readyClosure().countBeyond(this.placed))
                .thenComparing(each -> each.id);
    }

    Comparator<Instance> order() {
        return order;
    }

    RowVector ready() {
        return RowVector.of(ready);
    }

    long readyThrough(int row) {
        return ready[row];
    }

    boolean isPlaced(InstanceId id) {
        return id.number() <= placed[id.row()];
    }

    boolean arePlaced(RowVector vector) {
        return vector.isWithin(placed);
    }

    boolean hasUnplaced() {
        return !Arrays.equals(placed, ready);
    }

    /** Passes on each instance that has become ready. */
    void advance(Consumer<Instance> onReady) {
        for (int row = 0; row < ready.length; row++) {
            while (ready[row] < instances.committedThrough(row)) {
                Instance next = instances.get(row, ready[row] + 1);
                next.closure = closureOf(next.id);
                if (next.closure == null) break;
                ready[row]++;
                onReady.accept(next);
            }
        }
    }

    /** Places the closure of a ready instance, and returns in order the part of it that had no place. */
    List<Instance> placeClosureOf(Instance last) {
        RowVector closure = last.readyClosure();
        List<Instance> segment = new ArrayList<>();
        for (int row = 0; row < placed.length; row++) {
            for (long number = placed[row] + 1; number <= closure.get(row); number++) {
                segment.add(instances.get(row, number));
            }
        }
        segment.sort(order);
        closure.raise(placed);
        return segment;
    }

    /** Takes in that other voters have placed these, which must end a segment. */
    void skipTo(RowVector segmentEnd) {
        segmentEnd.raise(placed);
        segmentEnd.raise(ready);
    }

    /** Null if the closure holds an open instance. */
    private @Nullable RowVector closureOf(InstanceId root) {
        long[] closure = placed.clone();
        long[] visited = placed.clone();
        closure[root.row()] = root.number();
        while (!Arrays.equals(visited, closure)) {
            for (int row = 0; row < closure.length; row++) {
                if (visited[row] == closure[row]) continue;
                if (closure[row] > instances.committedThrough(row)) return null;
                // One ready instance's closure stands for all the instances below it.
                visited[row] = Math.max(visited[row] + 1, Math.min(closure[row], ready[row]));
                Instance next = instances.get(row, visited[row]);
                RowVector reached = visited[row] <= ready[row]
                        ? next.readyClosure()
                        : Objects.requireNonNull(next.outcome).vector();
                reached.raise(closure);
            }
        }
        return RowVector.of(closure);
    }
}
