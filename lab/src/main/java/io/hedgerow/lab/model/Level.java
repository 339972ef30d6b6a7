package io.hedgerow.lab.model;

import io.hedgerow.planner.report.Point;

/**
 * What a group did under one steady load.
 *
 * @param meanMs infinite if a command went unanswered
 * @param leader the member that led for most of the time
 * @param cores the processors that the members, the clients and the collector kept busy
 */
record Level(double offeredPerS, double completedPerS, double meanMs, int leader, double cores) {
    Point point() {
        return new Point(offeredPerS, meanMs);
    }
}
