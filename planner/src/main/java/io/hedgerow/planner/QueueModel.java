package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.Ranges;

/**
 * How regular a queue's arrivals and service times are, each as its variance over its squared mean.
 *
 * @param arrivalVariation of the gaps between arrivals; 1 for Poisson arrivals
 * @param serviceVariation 0 for a constant service time, 1 for an exponential one
 */
public record QueueModel(double arrivalVariation, double serviceVariation) {
    public static final QueueModel MM1 = new QueueModel(1, 1);
    public static final QueueModel MD1 = new QueueModel(1, 0);

    public QueueModel {
        Ranges.require("the variation of arrivals", arrivalVariation, 0, 1000);
        Ranges.require("the variation of service times", serviceVariation, 0, Double.MAX_VALUE);
    }

    public static QueueModel mg1(double serviceVariation) {
        return new QueueModel(1, serviceVariation);
    }

    public static QueueModel gg1(double arrivalVariation, double serviceVariation) {
        return new QueueModel(arrivalVariation, serviceVariation);
    }

    /**
     * The mean wait before service begins. This is Marchal's approximation for G/G/1, which is poor at light load. With
     * Poisson arrivals it reduces to the exact Pollaczek-Khinchine formula, and so covers the other three models.
     */
    public double meanWait(double rate, double service) {
        double busy = rate * service;
        if (busy >= 1) {
            return Double.POSITIVE_INFINITY;
        }
        double poissonWait = busy * service * (1 + serviceVariation) / (2 * (1 - busy));
        double damping = busy * busy * serviceVariation;
        return poissonWait * (arrivalVariation + damping) / (1 + damping);
    }

    /** The wait that a share of arrivals stay within. Only M/M/1 has so simple a formula for it. */
    public static double mm1WaitQuantile(double rate, double service, double share) {
        double busy = rate * service;
        return busy >= 1 ? Double.POSITIVE_INFINITY : Math.max(0, service / (1 - busy) * Math.log(busy / (1 - share)));
    }

    public String name() {
        if (arrivalVariation != 1) {
            return "G/G/1 (approximate)";
        }
        return equals(MD1) ? "M/D/1" : equals(MM1) ? "M/M/1" : "M/G/1";
    }
}
