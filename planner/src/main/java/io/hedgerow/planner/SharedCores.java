package io.hedgerow.planner;

import java.util.List;

/**
 * The processors of a machine that holds all the replicas, as one queue that is as fast as all of them together. Units
 * are as in {@link ReplicaResources}.
 */
record SharedCores(int cores, List<ReplicaResources> replicas, int maxBatch) {
    /** Batches grow as the machine gets busy, until their messages cost next to nothing. */
    double capacity() {
        return maxBatch / service(maxBatch);
    }

    double meanWait(double rate, double batch, QueueModel queue) {
        double service = service(batch);
        return queue.meanWait(rate / capacity() / service, service);
    }

    private double service(double batch) {
        double work = replicas.stream()
                .mapToDouble(replica -> replica.processorTime(batch))
                .sum();
        return Math.max(Double.MIN_NORMAL, work / cores);
    }
}
