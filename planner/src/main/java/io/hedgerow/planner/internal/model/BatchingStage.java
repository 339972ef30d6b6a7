package io.hedgerow.planner.internal.model;

/**
 * A stage with no timer: whenever it is free it takes all that waits, up to a limit. Arrivals are Poisson. It is nearly
 * always busy long before it saturates, so its busy share means nothing to the usual formulas for queues.
 */
public record BatchingStage(double perBatch, double perCommand, double maxBatch) {
    private static final double NEGLIGIBLE = 1e-12;
    private static final int MAX_TERMS = 10_000;

    /** Twice Siegmund's constant, the mean overshoot of a Gaussian random walk. */
    private static final double OVERSHOOT = 1.166;

    public static BatchingStage unlimited(double perBatch, double perCommand) {
        return new BatchingStage(perBatch, perCommand, Double.POSITIVE_INFINITY);
    }

    public double capacity() {
        return 1 / (perBatch / maxBatch + perCommand);
    }

    /** The mean batch, while the limit is out of reach. Sizes form the chain B' = max(1, Poisson(rate * time(B))). */
    public double meanBatch(double rate) {
        return rate >= capacity() ? maxBatch : (rate * perBatch + idleChance(rate)) / (1 - rate * perCommand);
    }

    /** The mean time from a command's arrival to the end of its batch. Exact while the limit is out of reach. */
    public double meanTime(double rate) {
        if (rate >= capacity()) {
            return Double.POSITIVE_INFINITY;
        }
        double fixed = rate * perBatch;
        double growth = rate * perCommand;
        double batch = meanBatch(rate);
        double batchSquared = (batch + fixed * fixed + 2 * fixed * growth * batch) / (1 - growth * growth);
        double timeSquared =
                perBatch * perBatch + 2 * perBatch * perCommand * batch + perCommand * perCommand * batchSquared;
        double inService = perBatch * batch + perCommand * batchSquared;
        return (inService + rate * timeSquared / 2) / batch + overflowWait(rate);
    }

    /**
     * The chance that nothing arrives during a batch. The chain's generating function satisfies
     * G(1 - u) = exp(-rate * perBatch * u) * G(exp(-rate * perCommand * u)) - chance * u, and unrolling that from
     * G(0) = 0 to G(1) = 1 leaves an equation in the chance alone.
     */
    private double idleChance(double rate) {
        double product = 1;
        double sum = 0;
        double u = 1;
        for (int term = 0; term < MAX_TERMS && u * product > NEGLIGIBLE; term++) {
            sum += u * product;
            product *= Math.exp(-rate * perBatch * u);
            u = -Math.expm1(-rate * perCommand * u);
        }
        return product / sum;
    }

    /** What full batches leave behind is a random walk held at zero; its mean follows from the diffusion limit. */
    private double overflowWait(double rate) {
        double arrivals = rate * (perBatch + perCommand * maxBatch);
        if (Double.isInfinite(maxBatch) || arrivals == 0) {
            return 0;
        }
        double spare = maxBatch - arrivals;
        return spare <= 0
                ? Double.POSITIVE_INFINITY
                : arrivals / (2 * spare) * Math.exp(-OVERSHOOT * spare / Math.sqrt(arrivals)) / rate;
    }
}
