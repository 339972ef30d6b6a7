package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.MessageCosts;

/**
 * The work of a node that leads some decisions and follows the rest.
 *
 * @param ledShare 1 for a sole leader, 0 for its followers, and 1/L for each of L evenly loaded leaders
 */
record NodeWork(double leading, double following, double ledShare) {
    static NodeWork of(MessageCosts costs, int nodes, double rounds, double ledShare) {
        return new NodeWork(costs.leading(nodes, rounds), costs.following(rounds), ledShare);
    }

    /** The same work, with an extra cost for every decision. */
    NodeWork plus(double extra) {
        return new NodeWork(leading + extra, following + extra, ledShare);
    }

    /** The mean service time over all the cluster's decisions. */
    double service() {
        return ledShare * leading + (1 - ledShare) * following;
    }

    /** The rate of the whole cluster that saturates this node. */
    double capacity() {
        return 1 / service();
    }

    /** The mean wait at the whole cluster's rate. Mixing two sizes of job adds to the variation of service times. */
    double meanWait(double rate, QueueModel queue) {
        double mean = service();
        double gap = leading - following;
        double mixing = mean == 0 ? 0 : ledShare * (1 - ledShare) * gap * gap / (mean * mean);
        double variation = queue.serviceVariation() + mixing * (1 + queue.serviceVariation());
        return QueueModel.gg1(queue.arrivalVariation(), variation).meanWait(rate, mean);
    }
}
