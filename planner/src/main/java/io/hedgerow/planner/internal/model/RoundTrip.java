package io.hedgerow.planner.internal.model;

import java.util.random.RandomGenerator;

/** A normally distributed round trip. Negative draws count as zero. */
public record RoundTrip(double mean, double deviation) {
    double draw(RandomGenerator random) {
        return deviation == 0 ? mean : Math.max(0, mean + deviation * random.nextGaussian());
    }
}
