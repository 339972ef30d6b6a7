package io.hedgerow.sim.internal.world;

import java.util.Arrays;

/** A priority queue by time, first come first served among equals. It keeps its keys in arrays, for speed. */
final class Agenda {
    private long[] times = new long[256];
    private long[] orders = new long[256];
    private Runnable[] actions = new Runnable[256];
    private int size;
    private long added;

    /** {@link Long#MAX_VALUE} if there is nothing. */
    long firstTime() {
        return size == 0 ? Long.MAX_VALUE : times[0];
    }

    void add(long time, Runnable action) {
        if (size == times.length) {
            times = Arrays.copyOf(times, 2 * size);
            orders = Arrays.copyOf(orders, 2 * size);
            actions = Arrays.copyOf(actions, 2 * size);
        }
        int hole = size++;
        while (hole > 0 && time < times[(hole - 1) / 2]) hole = move((hole - 1) / 2, hole);
        times[hole] = time;
        orders[hole] = added++;
        actions[hole] = action;
    }

    Runnable removeFirst() {
        Runnable first = actions[0];
        int last = --size;
        int hole = 0;
        for (int child = 1; child < last; child = 2 * hole + 1) {
            if (child + 1 < last && isBefore(child + 1, child)) child++;
            if (isBefore(last, child)) break;
            hole = move(child, hole);
        }
        move(last, hole);
        return first;
    }

    private boolean isBefore(int one, int other) {
        return times[one] != times[other] ? times[one] < times[other] : orders[one] < orders[other];
    }

    /** Returns the place that is left free. */
    private int move(int from, int to) {
        times[to] = times[from];
        orders[to] = orders[from];
        actions[to] = actions[from];
        return from;
    }
}
