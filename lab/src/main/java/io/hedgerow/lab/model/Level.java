package io.hedgerow.lab.model;

import io.hedgerow.lab.report.Point;
import java.util.List;

/**
 * What a group did under one steady load.
 *
 * @param meanMs infinite if a command went unanswered
 * @param leaders the member that led in each tick
 * @param cores the machine's processors that were not idle
 */
record Level(double offeredPerS, double completedPerS, double meanMs, List<Integer> leaders, double cores) {
    Point point() {
        return new Point(offeredPerS, meanMs);
    }
}
